#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# User stacks on a difficult host: no perf events, a process whose mappings
# cannot be read, and a CPU that comes and goes.
#
# vm-kernels: 5.10 newest
# vm-suite: newest

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

WHOLE='(.user_stack[-1] // "" | test("^_start"))'

load

mkfifo -m 666 go over
# The waiter outlives the capture, since without events its mappings are read afterwards.
LINGER=(bash -c '{ echo wait count=3 >&3; echo >over; read -r <go; } & read -r <over')
ASK=(lockmon dump --format json --by user-stack -L lockfix_mutex -- "${LINGER[@]}")

without-perf "${ASK[@]}" 3>/proc/lockfix >report.json 2>errors
echo >go
shows "without perf events, it says so" 'perf_event_open: Permission denied' errors
check "and still has the stacks" ".count == 3 and all(.rows[]; $WHOLE)"

as_nobody "+$PERFMON,+sys_ptrace" "${ASK[@]}" 3>/proc/lockfix >report.json
echo >go
check "two capabilities are enough" ".count == 3 and all(.rows[]; $WHOLE)"

# This shell was there before the capture. Once woken, it blocks on its own mmap_lock.
mkfifo wake
exec 4<>wake
bash -c 'read -r; (:); :' <&4 &
frozen=$!
await grep -q '^0 0x0 ' /proc/$frozen/syscall
stall holder hold lock=mmap_lock type=rwsem:R pid=$frozen
export -f await
dump -a --by process,lock,user-stack -L lockfix_closed,mmap_lock -- bash -c "echo >wake
	await grep -q '^State:.D' /proc/$frozen/status; lockfix miss count=5"
check "a held mmap_lock costs only that process's stacks" "
	(rows(.pid == $frozen) | sum(.waiting) == 1) and
	(rows(.lock == \"lockfix_closed\") | sum(.count) == 5 and all($WHOLE))"
release

hotplug()
{
	echo 0 >/sys/devices/system/cpu/cpu2/online
	echo 1 | tee /sys/devices/system/cpu/cpu[23]/online >/dev/null
	# CPUs are checked each second, and a dead event shows by the second check.
	sleep 3
	taskset -c 2 lockfix miss
	taskset -c 3 lockfix miss
}

export -f hotplug
echo 0 >/sys/devices/system/cpu/cpu3/online
dump --by user-stack -L lockfix_closed -- bash -c hotplug
check "CPUs that come online are followed" ".count == 2 and all(.rows[]; $WHOLE)"
