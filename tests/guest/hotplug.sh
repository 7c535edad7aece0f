#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# CPUs come and go under a running capture.
#
# An interrupt that was on its way to a departing CPU is logged when it returns.
# vm-allow-log: APIC: Stale IRR

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"


cpu=/sys/devices/system/cpu/cpu
echo 0 >${cpu}3/online
load
lockmon start --by lock,type,cpu -L "$(at closed)" -Y semaphore

echo 1 >${cpu}3/online
taskset -c 3 lockfix miss count=3
taskset -c 2 lockfix miss count=2
echo 0 >${cpu}2/online
dump --by cpu
check "a CPU that came late counts, and one that left keeps its counts" '
	counts(.cpu) == {"2": 2, "3": 3}'

echo 1 >${cpu}2/online
taskset -c 2 lockfix miss count=4
dump --by cpu
check "it counts again when it is back" 'counts(.cpu) == {"2": 6, "3": 3} and lossless'
