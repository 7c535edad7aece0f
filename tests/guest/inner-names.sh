#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The spinlock inside a static sleeping lock is named after that lock.
#
# vm-kernels: !debug !clang

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

orders=(wait inner=1 type=mutex ',' wait inner=1 type=rwsem:W ',' wait inner=1 type=semaphore ','
	wait inner=1 type=rt-mutex ',' wait lock=lookalike ',' wait inner=1 lock=pair)
names='(rows(.type == "spinlock" and (.lock | startswith("lockfix_"))) |
	map(.lock | sub("lookalike\\+0x[0-9a-f]+$"; "lookalike+OFFSET")) | sort) ==
	["lockfix_lookalike+OFFSET", "lockfix_mutex.wait_lock",
	 "lockfix_pair+\(made.last.offset).wait_lock", "lockfix_rt_mutex.wait_lock",
	 "lockfix_rwsem.wait_lock", "lockfix_semaphore.wait_lock"]'

capture --by lock -- lockfix "${orders[@]}"
check "each has its lock's name, but a spinlock that only lies at that offset does not" "$names"

lockmon dump --format json --by lock -- \
	lockfix wait type=semaphore , wait inner=1 type=semaphore >report.json
check "a semaphore is not mixed up with the spinlock at its address" '
	rows(.lock == "lockfix_semaphore") | map(.type) == ["semaphore"]'
