#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lockmon diff

# shellcheck source=tests/cli/views/lib.sh
. "$(dirname "$0")/views/lib.sh"

# compared JQ ARGUMENT...
compared()
{
	lockmon diff shop.json shop_later.json --format json "${@:2}" 2>/dev/null | jq -c "$1"
	return 0
}

table()
{
	lockmon diff "$@" | sed -E 's/ +/ /g; s/^ //'
}

# exits STATUS ARGUMENT...
exits()
{
	lockmon diff "${@:2}"
	(($? == $1))
}

check "rates are compared by name, the biggest change first" prints \
	'150.00 ms 350.00 ms +200.00 ms +133% rwsem:W inode.i_rwsem open_last_lookups
200.00 ms 100.00 ms -100.00 ms -50% rwsem:R mmap_lock do_user_addr_fault
40.00 ms - -40.00 ms gone mutex epmutex do_epoll_ctl
- 10.00 ms +10.00 ms new mutex tasklist_lock do_epoll_ctl
10.00 ms - -10.00 ms gone mutex other other
600.00 ms 600.00 ms 0 ns rwsem:W mmap_lock vm_mmap_pgoff' table -q shop.json shop_later.json
check "the table has the whole, and each side's loss" prints 2 \
	grep -Ec '^1.00 s 1.06 s \+60.00 ms \+6% \(all\)|7 waits were lost' \
	<(table shop.json shop_later.json)
check "-k, -F and -E" prints '310 200 -110 -35% 2.58 ms 3.50 ms rwsem mmap_lock' \
	table -q shop.json shop_later.json --by lock -k count -F avg -E 1
check "stacks are printed" prints $'do_epoll_ctl\ndo_syscall_64\nentry_SYSCALL_64_after_hwframe' \
	tail -n +2 <(table -q shop.json shop_later.json --by stack -L epmutex)
check "JSON has the whole" prints '[1000000000,1060000000,60000000,-112.7,7]' \
	compared '[.before.total_ns_per_s, .after.total_ns_per_s, .delta_total_ns_per_s,
		   .delta_count_per_s, .before.lost]'
check "rows add up to it" prints 60000000 compared '[.rows[].delta_total_ns_per_s] | add'
check "stacks match across offsets and compilers' suffixes" prints '[[11,70]]' \
	compared '[.rows[] | [.before.count, .after.count]]' --by stack -L inode.i_rwsem
check "processes match across boots" prints '[["web",3000,4000]]' \
	compared '[.rows[] | [.process, .before.count, .after.count]]' --by process -G /web
for n in 1 2; do
	from_snapshots "snapshot(1; [polling + {lock: \"foo.llvm.$n\"} + waits([[$n, 1e6]])]; [])" \
		>"build$n.json"
done
check "locks match across compilers' suffixes" prints '1.00 ms 2.00 ms +1.00 ms +100% mutex foo' \
	table -q build1.json build2.json --by lock
check "a lock may be on one side only" prints '[[100,0,null]]' \
	compared '[.rows[] | [.before.count, .after.count, .after.max_ns]]' -L epmutex
check "but not on neither" refuses "'epmutx'" diff shop.json shop_later.json -L epmutx
jq '.origin.filters = "-Y mutex"' shop.json >filtered.json
check "captures with different filters are pointed out" \
	grep -q 'different filters' <(table shop.json filtered.json)
check "hostile names stay apart" prints "$HOSTILE_NAMES" \
	grep -cv '[[:cntrl:]]' <(table -q hostile.json hostile.json --by task | sort -u)

check "with no threshold, growth is no failure" exits 0 shop.json shop_later.json
check "no change passes any threshold" exits 0 shop.json shop.json --threshold 0
for limit in 19%:3 21%:0 199ms:3 201ms:0 19%,199ms:3 19%,201ms:0 '21 %, 199 MS:0'; do
	check "threshold ${limit%:*}" exits "${limit#*:}" shop.json shop_later.json \
		--threshold "${limit%:*}"
done
check "a row beyond -E still counts" exits 3 shop_later.json shop.json -E 1 --threshold 5%
check "a fall does not" exits 0 shop.json shop_later.json -L mmap_lock --threshold 0
jq '.duration_ns /= 1.1 | .duration_ns |= floor' shop.json >busier.json
check "growth spread over many rows counts" exits 3 shop.json busier.json --threshold 8%
check "JSON says what regressed" prints '[true,["inode.i_rwsem"]]' \
	compared '[.regressed, [.rows[] | select(.regressed).lock]]' --threshold 10%
for limit in 10 -5% ten 5%% '5%,'; do
	check "threshold '$limit' is refused" refuses 'give a percentage' \
		diff shop.json shop.json --threshold="$limit"
done

jq '.duration_ns = 0' shop.json >instant.json
check "one file is refused" refuses 'two snapshots' diff shop.json
check "a missing file is named" refuses 'absent: No such' diff shop.json absent
check "a capture of no length is refused" refuses 'took no time' diff instant.json shop.json
check "a dimension that was not kept is refused" refuses 'before: .*cpu' \
	diff shop.json shop.json --by cpu
check "other formats are refused" refuses 'table or json' diff shop.json shop.json --format csv
