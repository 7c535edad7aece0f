#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The kretprobe source, chosen by hand, and what only it can see.
#
# vm-kernels: !rt

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load
probe=(--probe kretprobe)
inlined=
[[ $KERNEL != 6.1 ]] && grep -qw rt_mutex_slowlock /proc/kallsyms || inlined=rt-mutex
! has_config DEBUG_LOCK_ALLOC || inlined=mutex

capture "${probe[@]}" --by lock,caller -- lockfix wait count=3 us=1000 , \
	wait type=rwsem:R count=2 , wait type=rt-mutex , wait type=rwlock:W count=2 , \
	wait type=spinlock first=1 count=3 , wait type=rwsem:W spin_us=2000 count=4 , miss count=5
while read -r kind lock caller; do
	# A build may have no such function to probe, which the report must then say.
	if [[ $kind == "$inlined" ]]; then
		check "$kind is not covered" '.uncovered == [$kind]' --arg kind "$kind"
		continue
	fi
	check "$kind" 'on($lock; $kind) | agree(made[$kind]) and all(.caller == $caller)' \
		--arg kind "$kind" --arg lock "lockfix_$lock" --arg caller "fixture_wants_$caller"
done <<-END
	mutex mutex mutex
	rwsem:R rwsem rwsem_r
	rt-mutex rt_mutex rt_mutex
	rwlock:W rwlock rwlock_w
	spinlock spinlock spinlock
	rwsem:W rwsem rwsem_w
	semaphore closed no_delay
END

capture "${probe[@]}" -Y spinlock -- lockfix wait type=spinlock
check "rwlocks are watched for -Y spinlock, which must leave out the spinlock inside one" '
	.by_kprobe | contains(["spinlock", "rwlock:R", "rwlock:W"])'

if [[ $inlined != mutex ]]; then
	capture_crowd count=500 "${probe[@]}" -L "$(at mutex)"
	check "500 waiters on one mutex" '
		lossless and (on("lockfix_mutex"; "mutex") | agree(made.mutex))'
fi

lockmon start
capture "${probe[@]}" -- lockfix wait type=rwsem:W spin_us=100000 count=4 , \
	wait type=semaphore count=3 us=1000 , wait type=spinlock count=2 us=1000 , miss count=2
each_once='(on("lockfix_semaphore"; "semaphore") | sum(.count)) == 3 and
	(on("lockfix_closed"; "semaphore") | sum(.count)) == 2 and
	(on("lockfix_spinlock"; "spinlock") | agree(made.spinlock))'
check "beside a running capture, kretprobes count each spin" "$each_once"' and
	(on("lockfix_rwsem"; "rwsem:W") | agree(made["rwsem:W"]) and sum(.sampled_ns) == 0)'
dump
check "and that capture keeps its own sources" "$each_once"' and
	(on("lockfix_rwsem"; "rwsem:W") | sum(.sampled_ns) > 0)'
