#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Each way to tell waits apart, and each figure of a row.
#
# vm-suite: newest

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

lockmon start --by lock,address,type,stack,task,process,cgroup,cpu -L "$(at closed)"
taskset -c 1 lockfix -n one miss count=3 &
one=$!
wait
taskset -c 2 threads 2 0 'miss count=5' >tids </dev/null &
process=$!
wait
read -r first second <tids

dump --by task
check "task" 'counts("\(.task) \(.tid)") == $expected' \
	--argjson expected "{\"one $one\": 3, \"worker $first\": 5, \"worker $second\": 5}"
dump --by process
check "process" 'counts("\(.process) \(.pid)") == $expected' \
	--argjson expected "{\"one $one\": 3, \"threads $process\": 10}"
dump --by cpu,cgroup,type
check "cpu, cgroup and type" '
	counts("\(.cpu) \(.cgroup) \(.type)") == {"1 / semaphore": 3, "2 / semaphore": 10}'
dump --by address
check "address" 'counts(.address) == {("0x" + made.last.address): 13}'
refused 'holder' lockmon dump --by holder
lockmon stop

lockmon start -L "$(at semaphore)"
refused '--by' lockmon dump --by task

fix reset
fix wait type=semaphore count=9 us=1000
short=$(made .semaphore.most)
before=${EPOCHREALTIME/./}
# Longer than all the others together, however long those took.
lockfix -n slowest wait type=semaphore us=$((short / 250))
after=${EPOCHREALTIME/./}
dump --by lock -Y semaphore -v
check "minimum, maximum and percentiles" '
	.rows[0] | .count == 10 and (.min_ns | between(1e6; $short / 9)) and
	(.max_ns | between($short * 4; made.semaphore.most)) and
	.p50_ns >= .min_ns and .p50_ns <= $short / 5 * 1.5 and
	.p99_ns >= .max_ns / 1.5 and .p99_ns <= .max_ns' --argjson short "$short"
check "the worst wait's task" '.rows[0].worst.task == "slowest"'
began=$(date -d "$(query '.rows[0].worst.time')" +%s%6N)
holds "and when it began" test "$before" -le "$began" -a "$began" -le "$after"
lockmon dump -v >table
shows "-v shows it" 'slowest' table
