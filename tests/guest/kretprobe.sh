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
[[ $KERNEL != 6.1 ]] || inlined=rt-mutex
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

# Where there are no tracepoints, the rest is what every other scenario tests.
has_tracepoints || exit 0

if [[ $inlined != mutex ]]; then
	capture_crowd count=500 "${probe[@]}" -L "$(at mutex)"
	check "500 waiters on one mutex" '
		lossless and (on("lockfix_mutex"; "mutex") | agree(made.mutex))'
fi

lockmon start by-kprobe "${probe[@]}"
refused 'kretprobe|kprobe' lockmon start by-tracepoint --probe tracepoint
capture -L "$(at closed)" -- lockfix miss count=3
check "a second capture shares the source, and counts each wait once" '.count == 3'
lockmon stop by-kprobe
capture --probe tracepoint -L "$(at closed)" -- lockfix miss count=3
check "afterwards tracepoints work again" '.count == 3'
