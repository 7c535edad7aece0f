#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# CSV, folded stacks, Prometheus metrics and histograms, and that all formats agree.

# shellcheck source=tests/cli/views/lib.sh
. "$(dirname "$0")/views/lib.sh"

# as FORMAT FILE ARGUMENT...
as()
{
	lockmon dump -q --format "$1" -i "$2" "${@:3}"
}

# from_csv JQ FILE ARGUMENT...: JQ gets the records as objects. It is an error if
# the text is not RFC 4180, or if a record has more or fewer cells than the heading.
from_csv()
{
	as csv "${@:2}" | jq -Rsc 'def cell: "(?:\"(?:[^\"]|\"\")*\"|[^\",\r\n]*)";
		if endswith("\r\n") then .[:-2] else error("no CRLF") end | split("\r\n") |
		map(if test("^\(cell)(,\(cell))*$") then . else error("bad record") end |
		    ["," + . | scan(",(\(cell))")[] |
		     if startswith("\"") then .[1:-1] | gsub("\"\""; "\"") else . end]) |
		.[0] as $keys | .[1:] |
		map(if length == ($keys | length) then . else error("ragged") end |
		    [$keys, .] | transpose | map({(.[0]): .[1]}) | add) | '"$1"
}

# matching REGEX COMMAND...
matching()
{
	"${@:2}" | grep -E -- "$1"
}

sum_of_last_words()
{
	awk -v scale="${1:-1}" '{ sum += $NF * scale } END { printf "%.0f\n", sum }'
}

# Prometheus's counters leave out waits in progress, so this takes none.
totals_agree()
{
	local total

	total=$(query .total_ns -i "$@") && ((total > 0)) &&
		diff <(printf '%s\n' "$total"{,,,}) <(
			from_csv 'map(.total_ns | tonumber) | add' "$@"
			as folded "$@" | sum_of_last_words
			as flamegraph "$@" | sed -n 's/.*data-span="0 0 \([0-9]*\)".*/\1/p'
			matching '^lockmon_wait_seconds_total' as prometheus "$@" |
				sum_of_last_words 1e9)
}

jq 'del(.rows[].open_wait)' shop.json >finished.json
generate 1000 | jq 'del(.rows[].open_wait)' >many.json
check "every format has the same total" totals_agree finished.json
check "the same, filtered" totals_agree finished.json -Y rwsem:W -G /db
check "the same, for many rows" totals_agree many.json
check "the same, with hostile names" totals_agree hostile.json

check "csv has the figures" prints \
	'["inode.i_rwsem","open_last_lookups","rwsem:W","11","1500000000","500000000","2","1"]' \
	from_csv '.[2] | [.lock, .caller, .type, .count, .total_ns, .max_ns, .failed, .waiting]' \
	shop.json
check "csv shows loss, and its columns still add up" prints '["[lost: waiters]",7,3212]' \
	from_csv '[.[-1].task, (map(.lost | tonumber), map(.count | tonumber) | add)]' \
	shop.json --by task,holder
check "csv takes -F and -E" prints $'process,pid,type,share,avg_ns,lost\r
web,7100,rwsem:W,0.566038,6000000,0\r' \
	as csv shop_later.json --by process -F share,avg -E 1
check "csv stacks run on into user space" prints '["vm_mmap_pgoff+0x10","main [shop]"]' \
	from_csv '.[0].stack | split(";") | [first, last]' shop.json --by stack
check "csv keeps hostile names apart" prints "[$HOSTILE_NAMES,$HOSTILE_NAMES]" \
	from_csv '[map(.task), map(.stack) | unique | length]' hostile.json --by task,stack
check "csv has no formula, however it is split" prints '[]' \
	from_csv '[.[][] | select(test("(^|;)[-=+@ ]|[[:cntrl:]]"))]' hostile.json --by task,stack

syscall='entry_SYSCALL_64_after_hwframe;do_syscall_64'
check "folded stacks end in the lock, and show loss" prints \
	"asm_exc_page_fault;exc_page_fault;do_user_addr_fault;mmap_lock 2000000000
$syscall;do_epoll_ctl;epmutex 400000000
$syscall;ksys_mmap_pgoff;vm_mmap_pgoff;mmap_lock 1000000000
$syscall;path_openat;open_last_lookups;inode.i_rwsem 1500000000
main;serve;new_buffer;mmap;$syscall;ksys_mmap_pgoff;vm_mmap_pgoff;mmap_lock 5000000000
other;other 100000000
[lost: waiters];[7 waits] 0" as folded shop.json
check "folded stacks take other dimensions" prints \
	'/db;db;do_epoll_ctl;tasklist_lock (mutex);[held by db] 200000000' \
	as folded shop_later.json -Y mutex --by holder,type,caller,task,cgroup
jq '.frames += [.frames[.stacks[.rows[3].stack][1]] | .offset = "0x99"] |
    .stacks += [.stacks[.rows[3].stack]] | .stacks[-1][1] = (.frames | length - 1) |
    .rows += [.rows[3] + {stack: (.stacks | length - 1)}]' shop_later.json >two-sites.json
check "two calls in one function make one folded line" prints \
	"$syscall;do_epoll_ctl;tasklist_lock 400000000" as folded two-sites.json -Y mutex
folded_shape()
{
	as folded hostile.json --by task,stack |
		awk -F ';' '!/^[# ]/ && !seen[$1]++ { lines[NF]++ } END { for (n in lines) print lines[n], n }'
}
check "hostile names are one folded frame each, all different" prints "$HOSTILE_NAMES 7" folded_shape
notes_of()
{
	{ lockmon dump -i shop.json --format "$1" >/dev/null; } 2>&1 | grep -c 'were lost\|not covered'
}
check "csv's notes go to stderr" prints 2 notes_of csv
check "folded's notes go to stderr" prints 2 notes_of folded

labels='{lock="inode.i_rwsem",type="rwsem:W"}'
check "counters leave out a wait in progress, and gauges show it" prints \
	"lockmon_waits_total$labels 10
lockmon_wait_seconds_total$labels 1.000000000
lockmon_failed_waits_total$labels 2
lockmon_waiters$labels 1
lockmon_oldest_wait_seconds$labels 0.500000000
lockmon_wait_duration_seconds_sum$labels 1.000000000
lockmon_wait_duration_seconds_count$labels 10" matching 'i_rwsem.*W"}' as prometheus shop.json
buckets()
{
	matching 'mmap_lock.*W",le=' as prometheus shop.json --by cgroup | cut -d = -f 4 | xargs
}
check "buckets are cumulative, and summed over cgroups" prints "0.000001023} 0 0.000008191} 0 \
0.000131071} 0 0.001048575} 900 0.008388607} 900 0.134217727} 1099 1.073741823} 1100 \
8.589934591} 1100 +Inf} 1100" buckets
check "cgroups have counters of their own" prints \
	'lockmon_cgroup_waits_total{lock="mmap_lock",type="rwsem:W",cgroup="/web"} 1000
lockmon_cgroup_waits_total{lock="mmap_lock",type="rwsem:W",cgroup="/db"} 100' \
	matching '^lockmon_cgroup_waits.*mmap_lock.*:W' as prometheus shop.json --by cgroup
check "metrics show loss and coverage" prints 'lockmon_lost_waits_total{reason="waiters"} 7
lockmon_type_covered{type="spinlock"} 0
lockmon_coarse_wait_seconds 0.100000000' \
	matching '^lockmon_(lost.* [1-9]|type_covered.* 0|coarse)' as prometheus shop.json
hostile_series()
{
	local label='[a-z]+="([^"\\]|\\["\\])*"'

	as prometheus hostile.json --by cgroup | grep -v '^#' >series
	grep -Ev "^[a-z_]+(\{$label(,$label)*\})? [0-9.]+\$" series
	sed 's/ [^ ]*$//' series | sort | uniq -d
	grep -c '^lockmon_cgroup_waits_total' series
}
check "hostile names make valid series, all different" prints "$HOSTILE_NAMES" hostile_series
check "metrics refuse an unbounded label" refuses 'lock, type and cgroup' \
	dump -i shop.json --format prometheus --by task
check "metrics refuse a top few" refuses 'no -E' dump -i shop.json --format prometheus -E 2
for format in pprof flamegraph prometheus; do
	check "$format refuses -I" refuses 'not go with -I' dump -I 1 --format "$format"
done

bars()
{
	as table "$@" --histogram | tail -n +2 | tr -s ' '
}
check "a wide distribution has a bar for each doubling, and one slow wait shows" prints \
	' 524.29 us .. 1.05 ms 900 90.0% |################################
 1.05 ms .. 2.10 ms 0 0.0% |
 2.10 ms .. 4.19 ms 0 0.0% |
 4.19 ms .. 8.39 ms 0 0.0% |
 8.39 ms .. 16.78 ms 0 0.0% |
 16.78 ms .. 33.55 ms 0 0.0% |
 33.55 ms .. 67.11 ms 99 9.9% |###
 67.11 ms .. 134.22 ms 0 0.0% |
 134.22 ms .. 268.44 ms 1 0.1% |#' bars shop.json -G /web -Y rwsem:W
check "a narrow one has the module's buckets, and waits in progress apart" prints \
	' 67.11 ms .. 100.66 ms 10 100.0% |################################
 still waiting 1' bars shop.json -L inode.i_rwsem
from_snapshots 'snapshot(1; [polling + waits([[1, 5], [1, 1e12]])]; [])' >extremes.json
check "the first and last buckets are drawn" prints \
	' 0 ns .. 64 ns 1 50.0% |################################
 2.29 min .. 1 50.0% |################################' matching '#' bars extremes.json
