#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A small capture, left on while processes, cgroups and call paths come and go.
# vm-kernels: 6.12 debug

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

ROWS=128
ROUNDS=6

memory()
{
	lockmon status --format json | jq '.captures[0].memory_bytes'
}

load
lockmon start -M $ROWS
memory=$(memory)

for ((round = 1; round <= ROUNDS; round++)); do
	for ((each = 0; each < 40; each++)); do
		group=/sys/fs/cgroup/churn-$round-$each
		mkdir $group
		in_cgroup $group "miss count=10 paths=5 from=$((round * 200 + each * 5))"
		rmdir $group
	done
	fix wait type=mutex count=5 us=5000
	lockmon dump --format prometheus --by lock,type,cgroup >metrics-$round
	lockmon dump --format prometheus -S fixture_path_1 >filtered-$round 2>/dev/null
done

# drops FILE...: prints each counter that is lower than in an earlier file.
drops()
{
	awk '/^lockmon_[a-z_]*(_total|_bucket|_sum|_count)[{ ]/ {
		if ($1 in last && $2 < last[$1])
			print FILENAME, $0, "was", last[$1]
		last[$1] = $2 + 0
	}' "$@"
}

{ drops metrics-*; drops filtered-*; } >fallen
[[ ! -s fallen ]] || fail "no counter goes down" fallen

final=metrics-$ROUNDS
shows "the churning lock's count is whole" \
	"^lockmon_waits_total\{lock=\"lockfix_closed\",.* $((ROUNDS * 400))$" $final
shows "some cgroups were given up" '^lockmon_cgroup_waits_total.*cgroup="other"' $final
shows "and a metric says so" '^lockmon_detail_lost_seconds_total [0-9.]*[1-9]' $final
holds "series are bounded" test "$(grep -c ^lockmon_cgroup_waits_total $final)" -le $((2 * ROWS))
holds "memory is fixed" test "$(memory)" = "$memory"

dump --by lock,caller
check "the hot row keeps its caller" \
	"rows(.lock == \"lockfix_mutex\" and .caller == \"fixture_wants_mutex\") |
	 sum(.count) == $((ROUNDS * 5))"
