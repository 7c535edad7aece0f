#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A word on a stack may be a device's address, which must never be read. So a lock that is in
# such memory is not found, although it would fit.
#
# vm-kernels: 5.10 newest
# vm-cmdline: mem=1G

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load
for lock in vmalloc device; do
	stall "holds-$lock" hold "lock=$lock"
	stall "$lock" take "lock=$lock"
done
dump --waiting
check "a lock in ordinary memory is found, and a device's is not" '
	.waiters | map([.task, .type, .holder, .address != "unknown"]) | sort ==
	[["device", "mutex", "unknown", false], ["vmalloc", "mutex", "holds-vmalloc", true]]'
release
