#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The columns, units and streams of "perf lock contention".

# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

con()
{
	lockmon con -i "$SAMPLE" "$@"
}

check "by stack" prints "\
 contended   total wait     max wait     avg wait         type   caller

         4      4.00 s       1.00 s       1.00 s         mutex   write_log.isra.0+0x20
         1      3.00 s       3.00 s       3.00 s       rwsem:R   do_user_addr_fault+0x90
        10     19.00 ms     10.00 ms      1.90 ms      rwsem:W   vm_mmap_pgoff+0xe0
         1   1000.00 us   1000.00 us   1000.00 us     spinlock   unknown
       100    100.00 us      1.00 us      1.00 us        mutex   write_log.cold+0x8
         2      4.00 us      2.00 us      2.00 us    semaphore   unknown
         1       850 ns       850 ns       850 ns     spinlock   try_to_wake_up+0xc" con -bf
check "stdout stays empty" test -z "$(con 2>/dev/null)"
check "-t has one row for a thread that changed its name" prints "\
 contended          pid   comm

         3          400   ls" con -t -p 400 -F contended -k contended
check "-l" prints "\
  total wait            address   symbol

     3.02 s    ffff888000001000   mmap_lock (rwsem)" con -l -Y rwsem -F wait_total
check "--lock-cgroup" prints "\
  total wait   cgroup

     4.00 s    /app/web" con --lock-cgroup -F wait_total -E 1
check "-o -t" prints "\
  total wait          pid   owner

     4.00 s           300   rotator
   100.00 us           -1   Unknown" con -ot -Y mutex -F wait_total
check "-k adds its column" prints "       100      1.00 us        mutex   write_log.cold+0x8" \
	con -q -F contended,contended -k wait_min -C 1
check "failed waits are a column" prints "2, 19000000, rwsem:W, vm_mmap_pgoff+0xe0" \
	con -qx, -F failed,wait_total -k failed -E 1
for entries in 0 -3; do
	check "-E $entries is one row" prints 1 wc -l < <(con -q -E $entries 2>&1)
done
check "-o -v" prints "\
  total wait         type   caller

     4.00 s         mutex   write_log.isra.0+0x20
			0xffffffff81002020  write_log.isra.0+0x20
			0xffffffff81003040  ksys_write+0x40

=== owner stack trace ===

     4.00 s         mutex   rotate_log+0xf
			0xffffffff8100f00f  rotate_log+0xf
   100.00 us        mutex   unknown

=== output for debug ===

bad: 0, total: 104
bad rate: 0.00 %
histogram of failure reasons
       task: 0
      stack: 0
       time: 0
       data: 0" con -ov -Y mutex -E 1 -F wait_total

check "CSV" prints "\
# output: contended, total wait, max wait, avg wait, type, caller
4, 4000000000, 1000000000, 1000000000, mutex, write_log.isra.0+0x20" con -x , -E 1
check "CSV by lock" prints "\
# output: total wait; address; symbol; type
3019000000; ffff888000001000; mmap_lock; rwsem" con -x ';' -l -Y rwsem -F wait_total
check "CSV with stacks" prints "\
# output: total wait, type, caller, stacktrace
100000, mutex, write_log.cold+0x8, 0xffffffff81004008 write_log.cold+0x8: \
0xffffffff81003040 ksys_write+0x40
# debug: total=100, bad=0, bad_task=0, bad_stack=0, bad_time=0, bad_data=0" \
	con -vx , -C 1 -F wait_total

jq '.lost = {waiters: 3, nested: 4}' "$SAMPLE" >lossy
check "loss brings the footer" grep -qx '# debug: total=126, bad=7, bad_task=3, .*bad_data=4' \
	<(lockmon con -i lossy -x , 2>&1)
check "which -q drops" prints 1 wc -l < <(lockmon con -i lossy -qE 1 2>&1)
check "--output takes it all" prints "" con -E 1 --output report
check "and has it" prints 3 wc -l <report
check "flags may come before the command" prints "$(con -qt 2>&1)" lockmon -q -i "$SAMPLE" con -t
check "--by reports as dump does" prints "   104  mutex  write_log" \
	con --by caller -Y mutex -F count -q

for flags in '-t -l' '-o -l' '--lock-cgroup -l' '--lock-cgroup -t' '-t --by cpu'; do
	# shellcheck disable=SC2086 # several words
	check "$flags is refused" refuses 'do not go together' con -i "$SAMPLE" $flags
done
check "a separator that fields hold is refused" refuses separator con -i "$SAMPLE" -x +
