#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Without the locks' tracepoints, the default capture learns of their waits from the scheduler.
#
# vm-kernels: 5.10

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load
mountpoint -q /sys/kernel/debug || mount -t debugfs none /sys/kernel/debug

lockmon start
cat /sys/kernel/debug/kprobes/list >kprobes
lacks "no kretprobe is registered" '^[0-9a-f]+ +r ' kprobes
stall holder hold
stall waiter take
cat "/proc/$!/stack" >stack
shows "a waiter's own stack is whole" 'entry_SYSCALL' stack
lacks "and has no false frame" kretprobe stack
release

capture --probe tracepoint -- lockfix wait count=3 us=1000 , wait type=rwsem:R count=2 us=1000
check "sleeping locks need no kprobe at all" '
	.by_kprobe == [] and (on("lockfix_mutex"; "mutex") | agree(made.mutex)) and
	(on("lockfix_rwsem"; "rwsem:R") | agree(made["rwsem:R"]))'

capture -Y mutex:spin -- lockfix wait count=5 spin_us=150000
check "a mutex's spinning is sampled, with its lock and caller" '
	on("lockfix_mutex"; "mutex") | all(.caller == "fixture_wants_mutex") and
	(sum(.sampled_ns) | between(made.mutex_spin * 0.8; made.mutex.most * 1.2))'
capture -- lockfix wait spin_us=100000 us=20000
check "and is one of the wait's two parts" '
	on("lockfix_mutex"; "mutex")[0] | .spin_ns > 0 and .spin_ns + .sleep_ns == .total_ns'
