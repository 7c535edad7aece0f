#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A CPU that is stuck with interrupts off holds up no reader, and keeps back only its last wait.
#
# vm-kernels: 5.10 newest
# vm-suite: newest
# vm-cmdline: isolcpus=3

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load
lockmon start -L "$(at closed mutex)"
dump
taskset -p 3 $$ >/dev/null
stall holder hold
stall victim take
taskset -c 2 lockfix miss count=5 , halt us=15000000 &
await grep -q '"halted":true' /proc/lockfix

dump
check "a read has what that CPU had counted, and returns while it is stuck" '
	made.halted and (on("lockfix_closed"; "semaphore") | sum(.count) >= 4)'
dump --waiting
check "so does --waiting" 'made.halted and any(.waiters[]; .task == "victim")'
mkdir history
lockmon record --history --history-dir history
dump --since 1m --history-dir history
check "and so does saving history" 'made.halted and .count >= 4'

fix thaw
release
dump
check "the rest is counted afterwards" 'on("lockfix_closed"; "semaphore") | sum(.count) == 5'
