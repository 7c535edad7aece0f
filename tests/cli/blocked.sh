#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Blocked waits and sampled spinning, beside the lock waits.

# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

# snapshot [JQ]: one second of lock waits, 0.4 s of it sampled, and 9 s of blocked waits.
snapshot()
{
	jq -n '{
		format: "lockmon-snapshot", version: 1, duration_ns: 1e10,
		origin: {host: "web", kernel: "6.12"}, dimensions: ["lock", "type", "stack"],
		types: ["rwsem:W", "socket", "blocked:journal", "blocked:io"], sampled: ["rwsem:W"],
		frames: (["__schedule", "schedule", "jbd2_log_wait_commit", "io_schedule", "read_disk",
			  "__lock_sock", "tcp_sendmsg", "down_write", "write_file"] | map({symbol: .})),
		stacks: [[0, 1, 2], [0, 1, 3, 4], [0, 1, 5, 6], [7, 8]],
		rows: [
			{type: "blocked:journal", lock: "blocked:journal", stack: 0,
			 wait: [2, 6e9, 3e9, 3e9], histogram: [52, 2]},
			{type: "blocked:io", lock: "blocked:io", stack: 1, open_wait: [1, 3e9, 3e9, 3e9]},
			{type: "socket", lock: "sock.sk_lock", stack: 2,
			 wait: [1, 2e8, 2e8, 2e8], histogram: [44, 1]},
			{type: "rwsem:W", lock: "inode.i_rwsem", stack: 3, sampled_ns: 4e8,
			 wait: [2, 4e8, 2e8, 2e8], histogram: [44, 2]}],
		waiters: [{type: "blocked:io", lock: "blocked:io", stack: 1, age_ns: 3e9}]} | '"${1:-.}"
}

snapshot >both
check "rows and totals are the locks'" prints '[3,1000000000,400000000,3,9000000000]' \
	query '[.count, .total_ns, .sampled_ns, .blocked_count, .blocked_ns]' -i both
check "sampled time is in no average" prints '[800000000,400000000,200000000]' \
	query '.rows[0] | [.total_ns, .sampled_ns, .avg_ns]' -i both
check "-Y all makes rows of blocked waits, under the callers of the waiting code" \
	prints '["jbd2_log_wait_commit","read_disk","write_file","tcp_sendmsg"]' \
	query '[.rows[].caller]' -i both -Y all
check "-Y takes one type, in any case" prints '[6000000000,6000000000,"-Y blocked:journal"]' \
	query '[.total_ns, .blocked_ns, .origin.read_filters]' -i both -Y Blocked:Journal
check "-Y locks leaves blocked waits unmeasured" prints '[null,"-Y locks"]' \
	query '[.blocked_ns, .origin.read_filters]' -i both -Y locks
check "so does -L" prints null query .blocked_ns -i both -L inode.i_rwsem
check "which cannot choose among them" refuses 'has none' dump -i both -L inode.i_rwsem -Y blocked
check "a wrong type lists the right ones" refuses 'blocked:folio.*blocked:misc' \
	dump -i both -Y blocked:disk
check "--min-wait leaves out sampled time" prints '[600000000,0]' \
	query '[.total_ns, .sampled_ns]' -i both --min-wait 1ms
answers "an older snapshot has no figure for blocked waits" 'null' .blocked_ns
answers "and says so when asked for them" 'true' '.uncovered | any(. == "blocked:io")' -Y blocked

lockmon dump -i both >table
check "the heading gives the proportion" grep -x \
	'Tasks waited 10.00 s in all: 10.0% for locks, 90.0% blocked otherwise; 1 still blocked' table
check "the largest blocked waits follow the rows" \
	grep -E '^ +2 +6.00 s +66.7% .* blocked:journal +jbd2_log_wait_commit' table
snapshot '.rows |= .[:2]' >only
check "there is no all-clear while tasks are blocked" \
	grep '^No task waited for a lock in 10.00 s, but some were blocked' <(lockmon dump -i only)

check "--waiting keeps them apart" prints '[0,[],[["blocked:io","read_disk",3000000000]]]' \
	query '[.count, .waiters, (.blocked | map([.type, .caller, .age_ns]))]' -i both --waiting
check "contention has only what the lock events give" prints '[2,400000000]' \
	jq -c '[.count, .total_ns]' <(lockmon contention -i both --format json)

lockmon dump -i both --format prometheus >metrics
for series in 'blocked_seconds_total{type="blocked:journal"} 6.000000000' \
	'blocked_tasks{type="blocked:io"} 1' \
	'wait_seconds_total{lock="inode.i_rwsem",type="rwsem:W"} 0.800000000' \
	'wait_duration_seconds_sum{lock="inode.i_rwsem",type="rwsem:W"} 0.400000000'; do
	check "$series" grep -Fx "lockmon_$series" metrics
done

lockmon record -i both -o copy
check "a saved copy has it all" prints "$(query 'del(.origin)' -i both -Y all)" \
	query 'del(.origin)' -i copy -Y all

snapshot 'del(.sampled, .rows[].sampled_ns) | .rows |= .[2:] | .types |= .[:2]' >before
check "neither makes a regression against a snapshot that lacks them" \
	lockmon diff before both --threshold 1%
snapshot '.rows[3].sampled_ns = 9e8' >after
check "more sampled spinning does" grep 'grew by 50.00 ms a second (inode.i_rwsem)' \
	<(lockmon diff both after --threshold 10% 2>&1)
snapshot '.lost.waiters = 2 | .rows[0] += {wait: [1000, 6e9, 6e6, 6e6], histogram: [34, 1000]}' >lossy
check "blocked waits do not hide a loss of lock waits" refuses '2 of 5 waits were lost' \
	diff both lossy --threshold 10%
