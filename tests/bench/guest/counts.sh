# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Counts for each lock, from perf and lockmon watching the same waits.
#
# vm-kernels: newest
# vm-needs: perf

. "$(dirname "$0")/lib.sh"

lockmon contention -a -l -q -x , --output ours -- \
	perf lock contention -ab -l -q -x , --output theirs -- \
	xargs -n 1 rate 500 4 <<<'mmap fpos dir sigaction' >/dev/null

printf '\nThe 8 busiest locks, on %s\n' "$(uname -r)"
printf '%-18s %9s %9s %8s  %-20s %s\n' address perf lockmon apart "perf's name" "lockmon's name"
# A line is: count, total, max, average, address, name, type.
sort -rn theirs | awk -F ', ' '
	NR == FNR { count[$5] += $1; name[$5] = $6; next }
	FNR <= 8 {
		printf "%-18s %9d %9d %7.2f%%  %-20s %s\n", $5, $1, count[$5],
			100 * (count[$5] / $1 - 1), $6, name[$5]
	}' ours -
