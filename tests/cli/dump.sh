#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Grouping, sorting and the two main formats.

# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

check "the first screen" prints "\
119 waits in 10.00 s, 7.02 s in total (on average 0.7 tasks waiting); 1 still waiting
From a temporary capture on alpha (6.12.0), 2023-11-14 22:13:20 to 22:13:30 UTC

 count      total   share        avg        p99        max  waiting  failed  type     lock               caller
   104     4.00 s   57.0%   38.46 ms  926.99 ms     1.00 s        0       0  mutex    log_lock.llvm.123  write_log
     1     3.00 s   42.7%     3.00 s          -     3.00 s        1       0  rwsem:R  mmap_lock          do_user_addr_fault
    10   19.00 ms    0.3%    1.90 ms   10.00 ms   10.00 ms        0       2  rwsem:W  mmap_lock          vm_mmap_pgoff
... 3 of 6 rows; -E 0 shows all" lockmon dump -i "$SAMPLE" -E 3 -k total

check "-v has the worst wait and its stack" prints "\
   104  mutex  log_lock.llvm.123  write_log
      mutex time: 104.00 us spinning, 4.00 s sleeping
      worst wait: 1.00 s, by writer (101), from 2023-11-14T22:13:21.500000Z
        write_log.isra.0+0x20
        ksys_write+0x40" lockmon dump -i "$SAMPLE" -E 1 -qv -F count

answers "the contract's totals" '[10000000000,119,7020104849,0]' \
	'[.duration_ns, .count, .total_ns, .lost]'
answers "the contract's row" '[10,19000000,1000000,10000000,1000000,10000000,2,0]' \
	'.rows[0] | [.count, .total_ns, .min_ns, .max_ns, (.p50_ns / 1e5 | floor * 1e5), .p99_ns,
		     .failed, .waiting]' -Y rwsem:W
answers "an unfinished wait has no minimum or percentile" '[1,1,null,null,3000000000]' \
	'.rows[0] | [.count, .waiting, .min_ns, .p99_ns, .max_ns]' -Y rwsem:R
answers "and so comes last by minimum" '"rwsem:R"' '.rows[-1].type' -k min
answers "-E leaves the totals whole" '[119,1]' '[.count, (.rows | length)]' -E 1
answers "one caller by several paths is one row" '[["write_log",104]]' \
	'[.rows[] | [.caller, .count]]' --by caller -Y mutex
answers "readers and writers of one lock are one row" '[["rwsem",11,true]]' \
	'[.rows[] | [.type, .count, .lock_exact]]' --by lock -L mmap_lock
answers "an address has its name and place" '["0xffff888000001000","mmap_lock","pid 200"]' \
	'.rows[0] | [.address, .lock, .place]' --by address -Y rwsem
answers "stacks start at the caller" '["try_to_wake_up+0xc","unknown","xfs_flush+0xd [xfs]"]' \
	'.rows[0].stack' --by stack -L rq_lock
answers "--stack-skip counts raw frames, and leaves the caller right" \
	'["try_to_wake_up",["lockmon_probe+0x10 [lockmon]","native_queued_spin_lock_slowpath+0xa"]]' \
	'.rows[0] | [.caller, .stack]' --by caller,stack -L rq_lock --stack-skip 0 --max-stack 2
answers "an interrupt is no task" '["[hardirq]",null,"unknown",3]' \
	'.rows[0] | [.task, .tid, .cgroup, .cpu]' --by task,cgroup,cpu -L rq_lock
answers "holders, their stacks and their holds" '["rotator",300,["rotate_log+0xf"],1500000]' \
	'.rows[0] | [.holder, .holder_tid, .holder_stack, .hold_avg_ns]' --by holder,holder-stack
answers "keywords in any case, with spaces" '["cpu","holder_stack"]' \
	'.rows[0] | keys - (keys - ["cpu", "holder_stack"])' --by ' CPU, Holder_Stack '
for by in lock address type caller stack task process cgroup cpu holder holder-stack; do
	answers "the rows by $by add up" '[119,7020104849]' \
		'.rows | [(map(.count) | add), (map(.total_ns) | add)]' --by $by
done
check "an empty stack has a placeholder" prints "\
     2  semaphore
        (no stack)" lockmon dump -i "$SAMPLE" -q -F count --by stack -Y semaphore
check "no contention is no error" prints "No lock contention was seen in 10.00 s" \
	sed -n 1p <(jq '.rows = []' "$SAMPLE" | lockmon dump -i-)
check "a dimension that was not kept" refuses 'without user-stack.*record --by user-stack' \
	dump -i "$SAMPLE" --by user-stack

jq '.lost = {waiters: 3, missed: 4} | .uncovered = ["spinlock"] |
    .rows += [{type: "mutex", detail: "lock", lock: "log_lock.llvm.123", wait: [5, 50, 10, 10]}]' \
	"$SAMPLE" >lossy
check "JSON shows loss, lost detail and coverage" prints '[7,4,5,["spinlock"],"other"]' query \
	'[.lost, .lost_by_reason.missed, .coarse_count, .uncovered, .rows[-1].caller]' -i lossy
check "so does the table" prints 3 \
	grep -Ec '^Note: (7 waits were lost|The table overflowed, so 5 |.*not covered.*spinlock)' \
	<(lockmon dump -i lossy)
check "detail that the view does not need is not missed" prints '[0,109]' \
	query '[.coarse_count, .rows[0].count]' -i lossy --by lock
check "a filter says what it could not judge" prints '[104,5]' \
	query '[.count, .undecided_count]' -i lossy -p 100
