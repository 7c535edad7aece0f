#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A source that is attached but sees nothing is found out, and replaced if there is another.
#
# vm-kernels: 5.10 6.12 newest arm64
# vm-alone: yes
# vm-parallel: no

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

# is_status JQ: whether that is true of the default capture, whose status goes to report.json.
is_status()
{
	lockmon status --format json | jq '.captures[] | select(.name == "default")' >report.json
	[[ $(query "$1") == true ]]
}

lockmon start --by lock,stack,address
await is_status '.unverified == []'
check "every type passes on a sound kernel" '.uncovered == []'
dump -Y all --by lock,stack
check "the staged waits are not in the capture" '
	rows((.lock | startswith("lm_staged")) or (.stack | passes("wait_for_lock") or
	passes("test_sources")) and .type != "spinlock") == []'

if ! has_tracepoints; then
	mount -t debugfs none /sys/kernel/debug
	echo 0 >/sys/kernel/debug/kprobes/enabled
	lockmon doctor >report
	shows "doctor finds that kprobes are off" '^warn +coverage +every lock type except spinlock' report
	shows "and says how to turn them on" 'fix: +echo 1 .*kprobes/enabled' report
	fix wait count=2 us=1000
	dump
	check "the running capture says what it lacks, and still sees sleeping locks" '
		.uncovered == ["spinlock", "rwlock:R", "rwlock:W"] and
		(on("lockfix_mutex"; "mutex") | agree(made.mutex))'
	echo 1 >/sys/kernel/debug/kprobes/enabled
	shows "doctor passes once they are on" '^ok +coverage +every lock type,' <(lockmon doctor)
	exit
fi

lockmon stop
rmmod lockmon
mount -t tracefs none /sys/kernel/tracing
echo 0 >/sys/kernel/tracing/tracing_on
echo 1 >/sys/kernel/tracing/events/lock/contention_begin/enable
fix mute
modprobe lockmon
lockmon start
await is_status '.unverified == []'
check "other sources stand in for a tracepoint that never fires" '
	.uncovered == [] and (.by_scheduler | contains(["mutex", "rwsem:R", "semaphore"])) and
	(.by_kprobe | contains(["spinlock"]))'
shows "doctor names them" '^ok +coverage .*the scheduler for mutex' <(lockmon doctor)
while read -r kind lock; do
	fix wait "type=$kind" count=2 us=1000
	dump
	check "$kind is counted" 'on($lock; $kind) | agree(made[$kind])' \
		--arg kind "$kind" --arg lock "lockfix_$lock"
done <<-END
	mutex mutex
	rwsem:R rwsem
	rwsem:W rwsem
	semaphore semaphore
	rt-mutex rt_mutex
	pcpu-sem:R pcpu_sem
	spinlock spinlock
END
