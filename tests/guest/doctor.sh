#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs doctor on a real kernel, and checks that dump reports the same problem and fix.
# vm-kernels: 5.10 6.12 arm64

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

# both_say CHECK CAUSE [PREFIX]...
both_say()
{
	refused "$2" "${@:3}" lockmon dump -d 0.1
	"${@:3}" lockmon doctor -q >report && fail "doctor passes a host where: $2"
	shows "doctor puts it first" "^FAIL  $1 .*$2" <(grep -m 1 ^FAIL report)
	holds "both give the same fix" test "$(sed -n 's/ *fix: *//p' refusal)" = \
		"$(grep -m 1 -A 1 ^FAIL report | sed -n 's/ *fix: *//p')"
}

both_say module "not loaded" as_nobody "+$PERFMON"

module=$(modinfo -n lockmon)
mv "$module" .
both_say '(headers|dkms)' "no module is installed"
mv lockmon.ko "$module"

lockmon doctor >report || fail "doctor passes a good host" report
shows "it loads the module" '^ok +module' report
shows "versions agree" '^ok +versions +tool ([0-9.]+), loaded module \1$' report
shows "locks are covered" '^ok +coverage +every lock type' report
holds "its capture is gone" test "$(lockmon status --format json | jq '.captures | length')" = 0
holds "CAP_PERFMON is enough" as_nobody "+$PERFMON" lockmon doctor -q

both_say privilege CAP_PERFMON as_nobody -all
both_say privilege "user namespace" unshare --map-root-user
