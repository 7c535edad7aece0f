#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# -J makes the winner of a wait keep the lock for longer.

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load
only=(-L "$(at mutex)")

# The delay comes after the wait's end and before the fixture reads its clock.
# Rounds are far enough apart to stay within the delays' share of the CPU.
capture "${only[@]}" -J 5ms@lockfix_mutex -- lockfix wait count=3 us=40000
check "each wait is followed by the delay, which is no part of it" '
	on("lockfix_mutex"; $type) |
	agree(made.mutex) and made.mutex.most - sum(.total_ns) >= 3 * 5e6' \
	--arg type "$(type_of mutex)"

# Unrationed, these delays would take 3 s.
capture "${only[@]}" -J "10ms@$(at mutex)" -- taskset -c 1 lockfix wait count=300
check "delays take a bounded share of the time" '
	made.mutex.most - (on("lockfix_mutex"; $type) | sum(.total_ns)) < 300 * 1e7' \
	--arg type "$(type_of mutex)"

refused '10 ?ms' lockmon con -b -J 11ms@lockfix_mutex -- true
refused 'no_such_lock' lockmon con -b -J 1ms@no_such_lock -- true
refused '-J|inject' lockmon start -J 1ms@lockfix_mutex
lockmon start
refused '-J|inject' lockmon dump --capture default -J 1ms@lockfix_mutex
refused 'CAP_SYS_ADMIN' as_nobody +perfmon,+syslog lockmon con -b -J 1ms@lockfix_mutex -- true
