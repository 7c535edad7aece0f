#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Reading the stack of a task that has just been woken inside a kretprobe makes some kernels
# warn, unless lockmon takes care. The rig fails the scenario if the kernel does.
#
# vm-kernels: 5.10 6.1
# vm-suite: 5.10

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load
capture --probe kretprobe --by lock,holder,holder-stack -- lockfix wait count=3 us=20000 holder=sleeper
check "the holder has its stack" 'on("lockfix_mutex"; "mutex") |
	share(.holder == "sleeper" and (.holder_stack | passes("sleep_for"))) >= 0.8'
