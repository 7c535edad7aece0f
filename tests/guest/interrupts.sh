#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# An interrupt waits for one spinlock while the task under it waits for another.

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

contexts=(hardirq)
has_config PREEMPT_RT || contexts+=(softirq)
# Kprobes do not run in an NMI.
! has_config X86 || ! has_tracepoints || contexts+=(nmi)

orders=()
for context in "${contexts[@]}"; do
	orders+=(wait type=spinlock count=2 us=1000 "interrupt=$context" ',')
done

capture -a --by lock,task,caller,stack --max-stack 32 -- lockfix -n victim "${orders[@]}"
check "the task's waits are its own" '
	on("lockfix_spinlock"; "spinlock") | agree(made.spinlock) and
	all(.task == "victim" and .caller == "fixture_wants_spinlock")'
for context in "${contexts[@]}"; do
	check "so are the $context's, and its stack ends where it came in" '
		rows(.lock == "lockfix_interrupt" and .task == "[\($context)]") |
		agree(made[$context]) and all(.caller == "fixture_interrupt_wants" and
					      (.stack | passes("fixture_wants_spinlock") | not))' \
		--arg context "$context"
done

capture --by lock -- lockfix "${orders[@]}"
check "a command is not charged for interrupts that hit it" '
	on("lockfix_interrupt"; "spinlock") == [] and
	(on("lockfix_spinlock"; "spinlock") | agree(made.spinlock))'
