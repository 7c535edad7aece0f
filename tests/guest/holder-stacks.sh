#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The waiting goes to the right holder, and to the place where it spent the time. The fixture
# lets go of a lock in another function, so the stack at the release would be wrong.
#
# vm-timeout: 120

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load
by=(--by 'lock,holder,holder-state,holder-stack')

# blamed DESCRIPTION LOCK HOLDER STATE FUNCTION [CONDITION]
blamed()
{
	check "$1" 'rows(.lock == $lock and .type != "spinlock") |
		share(.holder == $holder and ('"${6:-.holder_probable | not}"')) >= 0.9 and
		share(.holder_state == $state and (.holder_stack | passes($function))) >= 0.8' \
		--arg lock "$2" --arg holder "$3" --arg state "$4" --arg function "$5"
}

for staged in mutex=mutex rwsem:R=rwsem rwsem:W=rwsem rt-mutex=rt_mutex; do
	capture "${by[@]}" -- lockfix wait "type=${staged%=*}" count=2 us=100000 holder=sleeper
	blamed "${staged%=*}, behind a sleeper" "lockfix_${staged#*=}" sleeper blocked sleep_for
done

capture "${by[@]}" -- lockfix wait type=rwsem:R count=2 us=200000 busy=1 holder=runner
blamed "asleep, behind a holder that never leaves its CPU" lockfix_rwsem runner running spin_for
if ! has_config PREEMPT_RT; then
	for staged in mutex=mutex rwsem:W=rwsem; do
		capture "${by[@]}" -- lockfix wait "type=${staged%=*}" count=2 spin_us=200000 holder=runner
		blamed "spinning for a ${staged%=*}" "lockfix_${staged#*=}" runner running let_waiter_spin
	done
fi

capture "${by[@]}" -- lockfix wait type=semaphore count=2 us=100000 holder=sleeper
blamed "a semaphore" lockfix_semaphore sleeper blocked sleep_for .holder_probable
capture "${by[@]}" -- lockfix wait type=pcpu-sem:R count=2 us=100000 holder=sleeper
check "a percpu-rwsem's writer" 'on("lockfix_pcpu_sem"; "pcpu-sem:R") |
	share(.holder == "sleeper" and (.holder_stack | passes("sleep_for"))) >= 0.8'
kworker='.holder_probable and (.holder | test("^kworker/.*\\+events_long$")) and
	(.holder_stack | passes("sleep_for"))'
capture "${by[@]}" -- lockfix sleep on=socket count=2 us=100000
check "a socket, held by a kworker" 'on("sock.sk_lock"; "socket") | share('"$kworker"') >= 0.8'
capture "${by[@]}" -Y blocked:folio -- lockfix sleep on=folio count=2 us=100000
check "a folio" '.rows | share('"$kworker"') >= 0.8'

# The other readers come later, and leave sooner.
lockmon start -L "$(at rwsem)" "${by[@]}"
stall long hold type=rwsem:W readers=1
stall brief hold type=rwsem:W readers=1
brief=$!
lockfix -n passer free type=rwsem:R count=3
stall writer take type=rwsem:W
kill -KILL $brief
wait $brief 2>/dev/null || true
sleep 0.5
release
dump "${by[@]}"
blamed "one reader among others, in a named capture" lockfix_rwsem long blocked park .holder_probable
lockmon stop

lockmon start -L "$(at mutex)" "${by[@]}"
stall keeper hold
stall waiter take
sleep 0.3
dump "${by[@]}"
blamed "a wait that is still in progress" lockfix_mutex keeper blocked park
release
lockmon stop

for count in 200 2000; do
	capture_crowd "count=$count us=$((count * 2000))" -L "$(at mutex)" "${by[@]}"
	check "a pile-up of $count" 'made.mutex as $made | on("lockfix_mutex"; $type) |
		sum(.count) == $count and
		(map(select(.holder == "lockfix")) | sum(.total_ns)) >= 0.9 * $made.least and
		(map(select(.holder_stack | passes("sleep_for"))) | sum(.total_ns)) >= 0.8 * $made.least' \
		--argjson count $count --arg type "$(type_of mutex)"
done

lockmon con -b -o -v -L "$(at mutex)" -- lockfix wait us=100000 2>report
sed -n '/=== owner stack trace ===/,$p' report >owners
shows "contention -o -v" 'fixture_keeps_lock' owners
