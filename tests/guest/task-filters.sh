#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Filters by command, process, thread and CPU.

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load
only=(-L "$(at closed)" -Y semaphore)

mkfifo cue over
(read -r <cue; fix miss count=100; echo >over) &
capture "${only[@]}" -- bash -c \
	'lockfix miss; (lockfix miss count=2; :); echo >cue; read -r <over; threads 1 1 miss >/dev/null'
check "a command has its descendants, and nobody else" '.count == 6'
wait
(read -r <cue; fix miss count=100; echo >over) &
capture -a "${only[@]}" -- bash -c 'lockfix miss; echo >cue; read -r <over'
check "-a has everybody" '.count == 101'
wait

# Two threads are there from the start; two more and two children come later.
mkfifo ids
threads 2 2 'miss count=3' <cue >ids &
process=$!
exec 3>cue
read -r first second <ids
lockmon start process "${only[@]}" -p $process
lockmon start thread "${only[@]}" --tid "$second" --by task
lockmon start union "${only[@]}" --tid "$first" -p $$
echo >&3
wait
fix miss count=100

dump --capture process
check "-p has threads and children that start later" '.count == 18'
dump --capture thread --by task
check "--tid has one thread" 'counts(.tid) == {($tid): 3}' --arg tid "$second"
dump --capture union
check "-p with --tid is the union" '.count == 103'

capture "${only[@]}" -C 1,3 --by cpu -- bash -c \
	'for cpu in 0 1 2 3; do taskset -c $cpu lockfix miss count=$((cpu + 1)); done'
check "-C" 'counts(.cpu) == {"1": 2, "3": 4}'

refused "$process" lockmon dump -p $process -d 0.1
refused "$first" lockmon dump --tid "$first" -d 0.1
refused '77' lockmon dump -C 1,77 -d 0.1
