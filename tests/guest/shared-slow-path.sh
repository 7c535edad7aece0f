#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Other tools see each wait for a spinlock once, though lockmon's kprobe has it enter twice.
#
# vm-kernels: 5.10
# vm-alone: yes
# vm-parallel: no

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

slow_path=native_queued_spin_lock_slowpath
tracing=/sys/kernel/tracing

counted()
{
	dump
	query 'on("lockfix_spinlock"; "spinlock") | sum(.count)'
}

counts_again()
{
	local before

	before=$(counted)
	fix wait type=spinlock
	(($(counted) > before))
}

is_covered()
{
	dump
	[[ $(query .uncovered -c) == '[]' ]]
}

# seen REGEX: makes three waits, and prints how many lines of the trace match.
seen()
{
	: >$tracing/trace
	fix wait type=spinlock count=3
	grep -Ec "$1" $tracing/trace
}

load
mount -t tracefs none $tracing
lockmon start -Y spinlock
lockmon status | grep -q 'source.*kprobes' || skip "no kprobe wraps the slow path here"

echo "p:other $slow_path lock=%di" >$tracing/kprobe_events
echo 1 >$tracing/events/kprobes/other/enable
lock=$(address_of lockfix_spinlock)
holds "a newer kprobe is hit once for each wait" test "$(seen "$lock")" = 3
await counts_again
before=$(counted)
holds "also when lockmon is counting again" test "$(seen "$lock")" = 3
holds "and lockmon has them all" test "$(counted)" = $((before + 3))
echo 0 >$tracing/events/kprobes/other/enable

before=$(query .lost_by_reason.missed)
echo $slow_path >$tracing/set_ftrace_filter
echo function >$tracing/current_tracer
fix wait type=spinlock count=3
cp $tracing/trace calls
lacks "the function tracer never sees a second entry" '<-wrap_' calls
shows "but does see the first" "$slow_path <-" calls
dump
check "those waits are reported as lost" '.lost_by_reason.missed > $before' --argjson before "$before"
shows "and doctor says that spinlocks are not covered" '^warn +coverage .*except spinlock' <(lockmon doctor)
echo nop >$tracing/current_tracer
await counts_again
await is_covered
