#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Sleeps that no lock's hook reports: their type, count, time and caller.

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

own='rows(.caller == "fixture_sleeps")'

for staged in completion=blocked:misc killable=blocked:misc io=blocked:io folio=blocked:folio \
	work=blocked:work socket=socket; do
	capture -Y all -- lockfix sleep "on=${staged%=*}" count=3 us=2000 tight=1
	check "$staged" "$own"' | agree(made.sleep) and all(.type == $type) and
		made.sleep.most <= made.sleep.least * 1.03' --arg type "${staged#*=}"
done
check "a socket's lock has its name" "$own"' | map(.lock) == ["sock.sk_lock"]'

capture -Y all -- lockfix sleep on=interruptible count=3 , sleep on=timer count=2 us=20000
check "a timer is a blocked wait, and an interruptible sleep is none" "$own"' |
	map([.type, .count]) == [["blocked:timer", 2]] and sum(.total_ns) <= made.sleep.most'

mixed=(-- lockfix wait count=2 us=1000 ',' sleep on=io count=3 us=1000 ',' sleep on=socket)
capture "${mixed[@]}"
check "by default, the rows are lock waits and the rest is summed up" '
	all(.rows[]; .type | startswith("blocked") | not) and (on("sock.sk_lock"; "socket") | length) == 1 and
	.total_ns == (.rows | sum(.total_ns)) and .blocked_count >= 3 and .blocked_ns >= 3000000'
capture -Y all --by stack "${mixed[@]}"
check "a lock's sleep is not also a blocked wait" '
	rows(.stack | passes("fixture_wants_mutex")) | agree(made.mutex)'
capture -Y blocked --by stack "${mixed[@]}"
check "nor is it when the lock's wait is filtered out" '
	(rows(.stack | passes("fixture_wants_mutex")) == []) and
	(rows(.type == "blocked:io") | sum(.count)) == 3'
capture -Y locks "${mixed[@]}"
check "-Y locks leaves blocked waits unmeasured" '.blocked_ns == null and .count >= 3'
capture --by lock -L sock.sk_lock "${mixed[@]}"
check "-L takes a socket's lock" '.blocked_ns == null and (rows(.type == "socket") | sum(.count)) == 1'
capture -Y blocked:io --by task "${mixed[@]}"
check "a capture without stacks still knows the type" '.count == 3 and .rows[0].task == "lockfix"'
lockmon contention --by type --format json "${mixed[@]}" >report.json
check "contention keeps to the locks' events" '
	.count >= 2 and .blocked_ns == null and .uncovered == [] and all(.rows[]; .type != "socket")'

lockmon dump -- lockfix sleep on=io count=3 us=100000 >table
shows "the table gives the proportion" '^Tasks waited .* in all: .*% for locks, .*% blocked' table
shows "and the largest blocked waits" ' 3 .* blocked:io +fixture_sleeps' table
lacks "and no all-clear" 'No lock contention was seen' table

for filter in -Ypcpu-sem "-L$(at pcpu_sem)"; do
	capture "$filter" -- lockfix sleep on=readers type=pcpu-sem:W count=3 us=20000
	check "a percpu-rwsem's writer waits for its readers ($filter)" '
		(.rows | map([.lock, .type, .caller])) ==
		[["lockfix_pcpu_sem", "pcpu-sem:W", "fixture_sleeps"]] and
		(.total_ns | between(made.sleep.least; made.sleep.most))'
done

capture -a -L "$(at semaphore)" -Y semaphore --by task -- \
	lockfix idle type=semaphore us=20000 , wait type=semaphore
check "a kernel thread that idles on a semaphore is not waiting" '
	.rows | map([.task, .count]) == [["lockfix", 1]]'

lockmon start
lockfix -n sleeper sleep on=io us=3000000 &
is_listed()
{
	dump --waiting && [[ $(query 'any(.blocked[]; .type == "blocked:io")') == true ]]
}
await is_listed
check "--waiting lists a blocked task apart from the lock waits" '
	all(.waiters[]; .task != "sleeper") and
	[.blocked[] | select(.task == "sleeper") | .caller] == ["fixture_sleeps"]'
wait
lockmon dump --format prometheus >metrics
shows "blocked waits have series of their own" \
	'^lockmon_blocked_seconds_total\{type="blocked:io"\} [3-9]' metrics
lacks "and are not in the locks' series" 'lock="blocked' metrics
