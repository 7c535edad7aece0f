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
stress-ng --quiet --timeout 5 --vm 2 --vm-bytes 32M --mmap 2 --fork 2 --dentry 2
dump --by lock
check "allocator locks are reported" 'any(.rows[]; .lock == "zone_lock")'
shows "lockdep is still on" 'debug_locks: +1' /proc/lockdep_stats
