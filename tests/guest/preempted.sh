#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A holder that an interrupt has preempted shows what it was doing, and not the interrupt.
#
# vm-kernels: newest debug
# vm-cmdline: preempt=full

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/guest/lib-loads.sh
. "$GUEST/lib-loads.sh"

load
lockfix wait type=rwsem:R us=5000000 busy=1 holder=runner &
waiting_until '.culprits[0] | [.task, .state] == ["runner", "running"]'
taskset -p 8 "$(query '.culprits[0].tid')" >/dev/null
taskset 8 chrt -f 1 bash -c 'while :; do :; done' &
# The kernel still gives it some time, and a stack that changes as it is read is thrown away.
waiting_until '.culprits[0] | .state == "runnable" and .stack != []'
# With frame pointers, the innermost function's caller may be missing.
function=spin_for
! has_config UNWINDER_FRAME_POINTER || function=holder_thread
check "the stack begins where it was interrupted" '.culprits[0].stack |
	passes($function) and (any(test("sysvec")) | not)' --arg function "$function"
kill $!
wait
