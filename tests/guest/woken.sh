#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A task that is woken and sleeps again for the same thing makes one wait. One that sleeps
# again and again in the same place, for a new thing each time, makes many.
#
# vm-kernels: 5.10 6.12 newest
# vm-icount: yes
# vm-cpus: 1

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

own='rows(.caller == "fixture_sleeps")'
for on in completion socket; do
	capture -Y all -- lockfix sleep "on=$on" count=2 us=1000 nudges=3
	check "nudges do not split a wait for a $on" "$own"' | sum(.count) == 2'
done
capture -Y all -- lockfix sleep on=timer count=5 us=1000
check "a loop of sleeps is not taken for one" "$own"' | sum(.count) == 5'

for kind in mutex rwsem:R rwsem:W semaphore rt-mutex; do
	lockmon start --by lock,task
	stall holder hold "type=$kind"
	stall first take "type=$kind"
	stall second take "type=$kind"
	for _ in 1 2; do
		fix nudge
		fix await count=3
	done
	release
	dump --by lock,task
	check "nor a wait for a $kind" 'rows(.type == $kind and (.lock | startswith("lockfix_"))) |
		(map([.task, .count]) | sort) == [["first", 1], ["second", 1]] and sum(.failed) == 0' --arg kind "$kind"
	lockmon stop
done
