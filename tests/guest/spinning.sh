#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Spinning that fires no tracepoint is sampled, with its lock and caller.
#
# vm-kernels: !rt

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

# Given rows: whether their time is within 20% of the fixture's, and some was sampled.
near='def near($tally): sum(.sampled_ns) > 0 and
	(sum(.total_ns) | between($tally.least * 0.8; $tally.most * 1.2));'
writer=(-- lockfix wait type=rwsem:W count=5 spin_us=150000)

capture "${writer[@]}"
check "an rwsem's writer" "$near"'
	on("lockfix_rwsem"; "rwsem:W") | near(made["rwsem:W"]) and
	all(.caller == "fixture_wants_rwsem_w")'
check "sampled time is in the totals, and in no count" '
	.sampled_ns == (.rows | sum(.sampled_ns)) and .total_ns == (.rows | sum(.total_ns)) and
	(on("lockfix_rwsem"; "rwsem:W") | sum(.count) <= 5)'

capture -L "$(at rwsem)" --by task,holder "${writer[@]}"
check "a sample has its task and the lock's holder" '
	rows(.sampled_ns > 0) | max_by(.sampled_ns) | [.task, .holder] == ["lockfix", "lockfix-holder"]'

lockmon contention --by lock --format json "${writer[@]}" >report.json
check "contention does not sample" '.sampled_ns == 0'

# Without tracepoints, a kprobe times every spinlock's waiter.
has_tracepoints || exit 0

capture -- lockfix wait type=spinlock first=1 count=5 us=150000
check "a spinlock's first waiter" "$near"'
	on("lockfix_spinlock"; "spinlock") | near(made.spinlock) and
	all(.caller == "fixture_wants_spinlock")'

capture -- lockfix wait type=spinlock count=2 us=100000 , wait count=2 spin_us=100000
check "spinning that is timed is not sampled as well" '
	rows(.caller | startswith("fixture_wants")) | sum(.count) == 4 and
	sum(.sampled_ns) < sum(.total_ns) / 10'
