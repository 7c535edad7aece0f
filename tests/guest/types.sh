#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Every type of lock: the count, the time within 3%, and the caller.

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

declare -A locks=(
	[spinlock]=spinlock [rwlock:R]=rwlock [rwlock:W]=rwlock [mutex]=mutex
	[rwsem:R]=rwsem [rwsem:W]=rwsem [semaphore]=semaphore [rt-mutex]=rt_mutex
	[pcpu-sem:R]=pcpu_sem [pcpu-sem:W]=pcpu_sem
)
readers=0
if has_config PREEMPT_RT; then
	locks[spinlock_t]=spinlock_t
	# Behind another writer, a writer there waits for the inner rt-mutex.
	readers=1
fi

orders=()
for kind in "${!locks[@]}"; do
	orders+=(wait "type=$kind" count=3 us=1000 tight=1 "readers=$readers" ',')
done
capture --by lock,type,caller -- lockfix "${orders[@]}"

for kind in "${!locks[@]}"; do
	caller=fixture_wants_${kind//[:-]/_}
	check "$kind" '
		made[$kind] as $made | $made.most <= $made.least * 1.03 and
		(on($lock; $type) | agree($made) and all(.caller == $caller))' \
		--arg kind "$kind" --arg lock "lockfix_${locks[$kind]}" \
		--arg type "$(type_of "$kind")" --arg caller "${caller,,}"
done
check "a lock's inner lock is no second wait" '
	rows(.caller | startswith("fixture_wants_")) | sum(.count) ==
	([made[] | .count?] | add)'
check "nothing is lost or coarse" 'lossless and .coarse_count == 0'
check "the totals are the rows' sums" '
	.count == (.rows | sum(.count)) and .total_ns == (.rows | sum(.total_ns))'
