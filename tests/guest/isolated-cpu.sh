#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# An isolated CPU's waits are all counted, and it is never interrupted for them.
#
# vm-kernels: 5.10 newest
# vm-suite: newest
# vm-cmdline: isolcpus=3

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

calls_to_cpu_3()
{
	awk '$1 == "CAL:" { print $5 }' /proc/interrupts
}

load
lockmon start --by lock,type,stack,cpu -C 3
dump
taskset -c 3 lockfix miss count=7 , sleep count=2 us=1000 on=completion , wait count=2
# Keep it busy, since an idle CPU may be woken with no interrupt.
taskset -c 3 bash -c 'echo miss >/proc/lockfix; : >spinning; until [[ -e stop ]]; do :; done' &
await test -e spinning

before=$(calls_to_cpu_3)
dump -Y all --by lock,caller
after=$(calls_to_cpu_3)
: >stop
wait
check "each wait is there, the last one too" '
	(on("lockfix_closed"; "semaphore") | sum(.count) == 8) and
	(on("lockfix_mutex"; "mutex") | sum(.count) == 2) and
	(rows(.caller == "fixture_sleeps") | sum(.count) == 2)'
holds "the read sent that CPU no call" test "$before" = "$after"
