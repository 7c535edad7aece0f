#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Reports must not mislead: about what a filter found, when it was applied, or a figure.

# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

# line N ARGUMENT...: that line of dump's table.
line()
{
	lockmon dump "${@:2}" | sed -n "$1p"
}

check "a typo in -S gives no all-clear" prints "No waits matched the filters in 10.00 s" \
	line 1 -i "$SAMPLE" -S wirte_log
answers "each term that matches nothing is named" "[104,[\"No stack matches -S 'wirte_log', 'x+0x1'.\"]]" \
	'[.count, .notes]' -S wirte_log,write_log,ksys_write,x+0x1
check "record names it too" grep "no stack matches -S 'wirte_log'" \
	<(lockmon record -i "$SAMPLE" -S wirte_log -o none 2>&1)
for term in ksys_write+0x40 ksys_write+0X40/0xe0; do
	answers "-S takes $term" '[104,[]]' '[.count, .notes]' -S $term
done
answers "an offset picks one call site" 4 .count -S write_log+0x20

# A stack of 16 frames that goes on, one that ends there, and a short one.
jq -n '{format: "lockmon-snapshot", version: 1, duration_ns: 1e9, dimensions: ["lock", "stack"],
	frames: [(range(16) | {symbol: "f\(.)"}), {symbol: "entry_SYSCALL_64_after_hwframe"}],
	stacks: [[range(16)], [range(15), 16], [0, 1]],
	rows: [range(3) | {type: "mutex", lock: "l", stack: ., wait: [1, 3000 - ., 1, 3000]}]}' >old
lockmon record -i old -o new
for file in old new; do
	check "$file: only the stack that was cut short is marked" prints '[true,null,null]' \
		query '[.rows[].stack_truncated]' -i $file --by stack
done
check "the table marks it" prints 1 grep -c 'was cut short' <(lockmon dump -i new --by stack)
check "so do folded stacks" prints 1 grep -c '^\[truncated\];f15;' \
	<(lockmon dump -i new --format folded)
check "it is not marked if it has the frames that were asked for" prints '[null,null]' \
	query '[.rows[].stack_truncated]' -i new --by stack --max-stack 4
check "-S says which waits it could not judge" \
	grep '^Note: 1 wait (3.00 us) is left out, because .* cut short' <(lockmon dump -i new -S deeper)

check "a filter that is applied on reading is called that" \
	grep 'UTC; filtered on reading with --min-wait 1s$' <(line 2 -i "$SAMPLE" --min-wait 1s)
answers "also in JSON" '[null,"--min-wait 1500us"]' '.origin | [.filters, .read_filters]' \
	--min-wait 1.5ms
lockmon record -i "$SAMPLE" -Y mutex -o mutexes
check "a file's own filters are told apart" \
	grep 'UTC; recorded with -Y mutex; filtered on reading with -G /app$' <(line 2 -i mutexes -G app)

# One holder has the count of a wait and parts of others; another has only parts.
jq -n '{format: "lockmon-snapshot", version: 1, duration_ns: 600e9, dimensions: ["lock", "holder"],
	rows: [{type: "mutex", lock: "l", holder: ["a", 1], wait: [1, 447e9, 2e9, 2e9]},
	       {type: "mutex", lock: "m", holder: ["b", 2], wait: [0, 3.03e9, 0, 0]},
	       {type: "mutex", lock: "n", holder: ["c", 3], wait: [2, 6e8, 2e8, 4e8]}]}' >shares
check "minutes cannot be taken for milliseconds, and no average passes the maximum" prints "\
  7.45 min          -     2.00 s  mutex  a (1)
    3.03 s          -          -  mutex  b (2)
 600.00 ms  300.00 ms  400.00 ms  mutex  c (3)" lockmon dump -i shares --by holder -F total,avg,max -q
check "the table explains rows that have parts of waits" grep 'split among all its holders' \
	<(lockmon dump -i shares --by holder)
check "time without a count is not '0 waits'" \
	grep '^No new waits in 10.00 min, but earlier ones went on for 3.03 s' \
	<(lockmon dump -i shares --by holder -L m)
check "contention keeps perf's units" grep -F '7.45 m ' <(lockmon contention -i shares -ot 2>&1)

# starts FILE ARGUMENT...: the first bytes of what dump writes there.
starts()
{
	lockmon dump -i "$SAMPLE" --output "$@" && head -c 5 "$1"
}

while read -r file text; do
	check "--output $file chooses its format" prints "$text" starts "$file"
done <<'END'
x.svg	<?xml
X.SVG	<?xml
x.json	{"dur
x.csv	lock,
x.prom	# HEL
x.txt	119 w
END
check "--format wins over the name" prints '119 w' starts x.svg --format table

# Members of structures, which a filter by cache must find as it does in a live capture.
jq -n '{format: "lockmon-snapshot", version: 1, duration_ns: 1e9, dimensions: ["lock"], caches: true,
	rows: [["pipe_inode_info.mutex", "kmalloc-cg-192", 1], ["&kmalloc-cg-192+0x8", null, 2],
	       ["super_block.s_umount", "kmalloc-2k", 4], ["inode.i_rwsem", "ext4_inode_cache", 8],
	       ["inode.i_rwsem", "shmem_inode_cache", 16], ["mmap_lock", null, 32],
	       ["journal_head.b_state_lock", "jbd2_journal_head", 64]] |
	      map({type: "mutex", lock: .[0], cache: .[1], wait: [.[2], 9, 1, 1]} |
		  del(.cache | nulls))}' >members
jq 'del(.caches, .rows[].cache)' members >old-members
while read -r file cache answer; do
	check "$file: -L '&$cache'" prints "$answer" \
		query '[.count, .undecided_count]' -i "$file" --by lock -L "&$cache"
done <<'END'
members		kmalloc-cg-192		[3,0]
members		ext4_inode_cache	[8,0]
members		mm_struct		[32,0]
members		jbd2_journal_head	[64,0]
old-members	jbd2_journal_head	[64,0]
old-members	kmalloc-cg-192		[2,5]
END
check "a lock has one row, whichever caches it is in" prints '[24]' \
	query '[.rows[].count]' -i members --by lock -L inode.i_rwsem

jq -n '{format: "lockmon-snapshot", version: 1, duration_ns: 1e9,
	dimensions: ["lock", "type", "address"], rows: [
		["rwsem:R", "kernfs_root.kernfs_rwsem", "0x10"], ["rwsem:W", "&kmalloc-512+0x80", "0x10"],
		["spinlock", "unknown", "0x10"], ["rwsem:W", "&kmalloc-512+0x80", "0x20"],
		["mutex", "a.lock", "0x30"], ["mutex", "b.lock", "0x30"], ["mutex", "unknown", "0x30"]] |
	map({type: .[0], lock: .[1], address: .[2], wait: [1, 99, 99, 99], histogram: [2, 1]})}' >named
check "a lock that is named on one path has that name on all, unless its address was reused" \
	prints '["&kmalloc-512+0x80 1","a.lock 1","b.lock 1","kernfs_root.kernfs_rwsem 2","unknown 1","unknown 1"]' \
	query '[.rows[] | "\(.lock) \(.count)"] | sort' -i named --by address
