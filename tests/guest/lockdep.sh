#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Under lockdep every mutex_lock() enters the slow path, but only those that find
# the mutex locked must be counted. Lockdep would also complain, and switch itself
# off, if a probe took a lock while it ran inside the memory allocator.
#
# vm-kernels: debug

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load
holds "the kernel has lockdep" has_config PROVE_LOCKING

capture -L "$(at mutex)" -Y mutex -- lockfix free count=100 , wait count=5
check "taking a free mutex is not counted as a wait" '.count == 5'

lockmon start
fix wait lock=zone
# A fixed amount of work: stress-ng fails if a time limit expires while it is starting.
stress-ng --quiet --vm 2 --vm-bytes 8M --vm-ops 200 --mmap 2 --mmap-bytes 2M --mmap-ops 4 \
	--fork 2 --fork-ops 40 --dentry 2 --dentry-ops 400
dump --by lock
check "allocator locks are reported" 'any(.rows[]; .lock == "zone_lock")'
shows "lockdep is still on" 'debug_locks: +1' /proc/lockdep_stats
