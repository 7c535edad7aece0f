#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A wait shows while it lasts, and is counted once when it is over.

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

# The long form passes 2^32 ns. One kernel is enough for that.
first=0.2 rest=0.2
[[ $KERNEL != 6.12 ]] || first=3 rest=7
type=$(type_of mutex)

stall early hold lock=a
stall early take lock=a
lockmon start --by lock,address,type,stack
fix nudge
fix await count=2
stall holder hold
stall waiter take
fix miss count=2
sleep $first

before=$(made .now)
dump --by lock,caller -k min
check "a wait in progress has its time so far" '
	made as $m | $m.waiters[1] as $w | on("lockfix_mutex"; $type) | length == 1 and (.[0] |
	.count == 1 and .waiting == 1 and .caller == "fixture_wants_mutex" and
	(.total_ns | between($before - $w.seen; $m.now - $w.asked)))' \
	--arg type "$type" --argjson before "$before"
check "it has no made-up minimum, and sorts after rows that have one" '
	(on("lockfix_mutex"; $type)[0] | .min_ns == null and .p50_ns == null) and
	(.rows | map(.min_ns == null) | . == sort)' --arg type "$type"
lockmon dump >table
shows "the table marks it" '[Ww]aiting|unfinished' table

lockmon contention --capture default -l 2>table
shows "contention has a row for a waiter that is still stuck" '^ +1 .* lockfix_mutex ' table

sleep $rest
began=$(made '.waiters[1] | tojson')
before=$(made .now)
release
dump --by lock
check "afterwards it is counted once, whole" '
	made.now as $now | on("lockfix_mutex"; $type) | length == 1 and (.[0] |
	.count == 1 and .waiting == 0 and .min_ns == .total_ns and .max_ns == .total_ns and
	(.total_ns | between($before - $w.seen; $now - $w.asked)))' \
	--arg type "$type" --argjson before "$before" --argjson w "$began"
# The scheduler cannot tell that a task has slept for this lock before.
if has_tracepoints; then
	check "a wait that began before the capture adds nothing, though it woke during it" '
		on("lockfix_a"; $type) == [] and lossless' --arg type "$type"
else
	check "a wait that began before the capture is counted from when it slept again" '
		.duration_ns as $period | on("lockfix_a"; $type) |
		sum(.count) == 1 and sum(.total_ns) < $period' --arg type "$type"
fi
