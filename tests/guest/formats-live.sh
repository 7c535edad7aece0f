#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# CSV and folded stacks under -I, and each format from a live capture.
#
# vm-kernels: 6.12

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load
lockmon start -L lockfix_mutex

lockmon dump --capture default -I 0.1 --format csv -F count,total -- \
	lockfix wait count=20 us=20000 >report.csv
holds "csv has one heading" test "$(grep -c ^lock, report.csv)" = 1
holds "and several intervals" test "$(cut -d , -f 7 report.csv | sort -u | wc -l)" -gt 2
dump
check "which add up to the whole" ".count == 20 and
	[.count, .total_ns] == [$(awk -F , '{ n += $4; ns += $5 }
				      END { printf "%d, %.0f", n, ns }' report.csv)]"

lockmon dump --capture default -I 0.1 --format folded -- lockfix wait count=20 us=20000 >stacks
shows "folded stacks end in the caller and the lock" ';fixture_wants_mutex;lockfix_mutex [0-9]+$' \
	stacks
earlier=$(query .total_ns)
dump
check "and add up over intervals" \
	".total_ns - $earlier == $(awk '{ ns += $NF } END { printf "%.0f", ns }' stacks)"

lockmon dump --format prometheus >metrics
shows "metrics have the count" '^lockmon_waits_total\{lock="lockfix_mutex",type="mutex"\} 40$' metrics
lockmon dump --format flamegraph >graph.svg
shows "the flame graph has the total" "data-span=\"0 0 $(query .total_ns)\"" graph.svg
lockmon dump --format pprof -- echo noise | gunzip >profile
shows "a command's output stays out of a profile" contentions profile
