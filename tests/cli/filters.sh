#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Filters, on a saved snapshot.

# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

# keeps COUNT FILTER...
keeps()
{
	answers "${*:2} keeps $1" "$1" .count "${@:2}"
}

keeps 119 -a
keeps 12 -C 2-3
keeps 8 -C 0 -C 3
keeps 104 -p 100
keeps 4 --tid 101
keeps 15 -p 200 --tid 101
keeps 104 -G /app
keeps 4 -G app//web/
keeps 104 -G /sys/fs/cgroup/app
keeps 118 -G /
keeps 11 -Y rwsem
keeps 3 -Y 'RWSEM:r, spinlock'
keeps 104 -L log_lock
keeps 104 -L log_lock.llvm.123
keeps 115 -L log_lock,mmap_lock
keeps 11 -L 0xffff888000001000
keeps 11 -L FFFF888000001000
keeps 1 -L '&kmalloc-64'
keeps 1 -L '&kmalloc-64+0x18'
keeps 1 -L '&kmalloc-64+0x18?'
keeps 11 -L '&mm_struct'
keeps 0 -L siglock
keeps 104 -S ksys_
keeps 0 -S lockmon_probe
keeps 100 -Y mutex -C 1
# The frame before this one has no name.
keeps 1 -S xfs_flush

parts()
{
	local type

	for type in "$@"; do
		query '[.count, .total_ns]' -i "$SAMPLE" -Y "$type"
	done | jq -sc '[(map(.[0]) | add), (map(.[1]) | add)]'
}

check "the types add up to the whole" prints '[119,7020104849]' parts spinlock rwlock mutex \
	rwsem:R rwsem:W semaphore rt-mutex rwlock-rt pcpu-sem
answers "mutex:spin is the spinning alone" '[104,104000,1000,null]' \
	'.rows[0] | [.count, .total_ns, .max_ns, .p99_ns]' -Y mutex:spin
answers "mutex:sleep is the rest" '[4,3999996000]' '[.count, .total_ns]' -Y mutex:sleep
answers "the two together are the mutex" '[104,4000100000]' '[.count, .total_ns]' \
	-Y mutex:spin,mutex:sleep

answers "--min-wait between rows is exact" '[5,7000000000,false]' \
	'[.count, .total_ns, .estimated]' --min-wait 0.5s
answers "--min-wait within a row says that it estimates" '[1,10000000,true]' \
	'[.count, .total_ns, .estimated]' --min-wait 2ms -Y rwsem:W

for filter in '-L log' '-L log_lock+0x8' '-L &kmalloc-6' '-L 0xdead' '-Y mutx' '-p 101' \
	      '--tid 999' '-G /ap' '-C 4'; do
	read -r flag value <<<"$filter"
	check "$filter is an error that names it" refuses "${value/+/.}" \
		dump -i "$SAMPLE" "$flag" "$value"
done
check "a cache that names cannot tell is refused, not half matched" refuses "inode.i_rwsem" \
	dump -i "$SAMPLE" -L '&ext4_inode_cache'
check "so is one bad name among good ones" refuses "'nonesuch'" \
	dump -i "$SAMPLE" -L mmap_lock,nonesuch

lockmon record -i "$SAMPLE" -S ksys_ -Y mutex:sleep -L ffffffff82000000 -o narrow
check "record filters, and names its filters but no address" \
	prints '[4,3999996000,"-Y mutex:sleep -L ADDRESS -S ksys_"]' \
	query '[.count, .total_ns, .origin.filters]' -i narrow
