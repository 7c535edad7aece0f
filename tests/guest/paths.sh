#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Rows are keyed on whole stacks, and a caller's paths add up.
#
# vm-suite: newest

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

# A read empties the per-CPU tables, so this does not race with the worker that
# otherwise does.
lockmon start -M 2000 -L "$(at closed)" -Y semaphore
for from in 0 250 500 750; do
	fix miss count=250 paths=1000 from=$from
	lockmon dump -E 1 >/dev/null
done
dump --by lock,stack
check "1000 paths give 1000 stacks of one wait, each from the caller on" '
	.rows | length == 1000 and agree(made.semaphore) and
	all(.count == 1 and (.stack[0] | startswith("fixture_wants_no_delay+"))) and
	(map(.stack | map(select(startswith("fixture_path_")) | .[:14])) | unique | length == 1000)'
lockmon stop

capture -- lockfix miss count=20 paths=20
check "one caller reached by 20 paths is one row" '
	on("lockfix_closed"; "semaphore") |
	length == 1 and .[0].caller == "fixture_wants_no_delay" and agree(made.semaphore)'

capture -L "$(at closed)" --by stack --max-stack 64 -- lockfix miss
check "a deep stack reaches the system call" '.rows[0].stack | passes("vfs_write")'
capture -L "$(at closed)" --by stack --max-stack 2 -- lockfix miss count=100 paths=100
check "--max-stack counts from the caller" '
	.count == 100 and all(.rows[].stack | functions;
			      length == 2 and .[0] == "fixture_wants_no_delay")'

capture -L "$(at closed)" --by stack --stack-skip 0 -- lockfix miss
check "--stack-skip 0 shows locking code" '.rows[0].stack | passes("down_timeout")'
raw=$(query '.rows[0].stack' -c)
capture -L "$(at closed)" --by stack --stack-skip 2 -- lockfix miss
check "--stack-skip 2 drops two frames" '.rows[0].stack[:4] == $raw[2:6]' --argjson raw "$raw"
