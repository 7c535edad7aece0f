#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Tasks that were stuck before lockmon was loaded: their locks, and who is to blame.

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/guest/lib-loads.sh
. "$GUEST/lib-loads.sh"

load
declare -A locks=([mutex]=mutex [rwsem:R]=rwsem [rwsem:W]=rwsem [rt-mutex]=rt_mutex
	[semaphore]=semaphore [pcpu-sem:R]=pcpu_sem [pcpu-sem:W]=pcpu_sem)
# There, mutexes and rwsems are built on rt-mutexes.
! has_config PREEMPT_RT || unset 'locks[rwsem:R]' 'locks[rwsem:W]'

for kind in "${!locks[@]}"; do
	rmmod lockmon
	stall keeper hold "type=$kind"
	for _ in 1 2 3 4; do
		stall victim take "type=$kind"
	done
	modprobe lockmon
	dump --waiting
	check "$kind: every waiter, with its lock, type and caller" '
		made as $m | .waiters | length == 4 and all(.task == "victim" and .lock == $lock and
		.type == $type and (.caller | startswith("fixture_wants_")) and .age_is_lower_bound and
		.age_ns <= $m.now - $m.waiters[0].asked)' \
		--arg lock "lockfix_${locks[$kind]}" --arg type "$(type_of "$kind")"
	[[ $kind == *sem* && $kind != rwsem* ]] || check "$kind: the culprit" '
		.culprits | map([.task, .state, .cgroup, .blocks, .probable]) ==
		[["keeper", "blocked", "/", 4, false]] and (.[0].stack | passes("park"))'
	release
done

if ! has_config PREEMPT_RT; then
	stall reader hold type=rwsem:W readers=1
	stall writer take type=rwsem:W
	stall late take type=rwsem:R
	dump --waiting
	check "a reader is a probable culprit" '
		.culprits | map([.task, .blocks, .probable]) == [["reader", 2, true]]'
	release

	lockfix wait type=rwsem:R us=2000000 busy=1 holder=runner &
	waiting_until '.culprits[0].stack // [] | passes("spin_for")'
	check "a running culprit has its stack" '.culprits[0] | [.task, .state] == ["runner", "running"]'
	wait
fi

stall keeper hold lock=c
stall middle hold lock=b then=c
fix proceed
fix await count=$stalled
for _ in {1..60}; do
	lockfix -n victim take lock=b &
done
fix await count=$((stalled + 60))
sleep 0.2
dump --waiting
check "the culprit is at the end of the chain" '
	.culprits | map([.task, .blocks]) == [["keeper", 61]]'
lockmon dump --waiting >table
shows "the table leads with it" '^Culprit: keeper .*61 tasks wait behind it' <(head -n 1 table)
shows "and groups the victims" '^  60 tasks wait for lockfix_b .*held by middle' table
holds "in few lines, besides the stacks" test "$(grep -cv '^        ' table)" -lt 30
dump --waiting -L "$(at c)"
check "a filter chooses among them" '.waiters | map(.task) == ["middle"]'
holds "CAP_PERFMON is enough" as_nobody "+$PERFMON" lockmon dump --waiting

if has_config SCHED_INFO; then
	lockmon start
	for options in '' '-d 0.2'; do
		# shellcheck disable=SC2086 # the options are words
		lockmon dump $options -Y mutex,rt-mutex >table
		shows "dump $options shows them" '^61 tasks are stuck now' table
		shows "with their culprit" '^Culprit: keeper' table
		lacks "and gives no all-clear" 'No lock contention|No waits matched' table
	done
	lockmon dump --format prometheus >metrics
	shows "they are in the gauges" '^lockmon_waiters\{lock="lockfix_b",[^}]*\} 60$' metrics
	lacks "and in no counter" '_total\{lock="lockfix_b"' metrics
	dump -- true
	check "a command's report leaves out other tasks" '.stuck == 0 and .culprits == []'
fi
release
