#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Under lockdep, every mutex_lock() enters the slow path, and a probe that took
# a lock inside an allocator would be caught.
#
# vm-kernels: debug

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load
has_config PROVE_LOCKING || skip "no lockdep"

capture -L "$(at mutex)" -Y mutex -- lockfix free count=100 , wait count=5
check "only real waits count, or the report says why not" '
	.count == 5 or any(.notes[]; test("lockdep"))'

lockmon start
fix wait lock=zone
stress-ng --quiet --timeout 5 --vm 2 --vm-bytes 32M --mmap 2 --fork 2 --dentry 2
dump --by lock
check "allocator locks are reported" 'any(.rows[]; .lock == "zone_lock")'
shows "lockdep is still on" 'debug_locks: +1' /proc/lockdep_stats
