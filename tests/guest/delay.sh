#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# -J makes a task that waited for a lock hold it for longer. delay-limit.sh checks
# the limit on these delays.

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

# The delay runs after lockmon has timed the wait but before the fixture has, so it
# shows as the difference between the two. Rounds are 40 ms apart, so that the
# limit on delays does not apply.
capture -L "$(at mutex)" -J 5ms@lockfix_mutex -- lockfix wait count=3 us=40000
check "each wait is followed by the delay, which is not counted as waiting" '
	on("lockfix_mutex"; $type) |
	agree(made.mutex) and made.mutex.most - sum(.total_ns) >= 3 * 5e6' \
	--arg type "$(type_of mutex)"

refused '10 ?ms' lockmon con -b -J 11ms@lockfix_mutex -- true
refused 'no_such_lock' lockmon con -b -J 1ms@no_such_lock -- true
refused '-J|inject' lockmon start -J 1ms@lockfix_mutex
lockmon start
refused '-J|inject' lockmon dump --capture default -J 1ms@lockfix_mutex
[[ $PERFMON == sys_admin ]] ||
	refused 'CAP_SYS_ADMIN' as_nobody +perfmon,+syslog lockmon con -b -J 1ms@lockfix_mutex -- true
