#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# When room runs out, detail is lost, totals are not, and the report says so.

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

lockmon start small -M 64 --by lock,type,stack,address
fix miss count=10000 paths=10000
fix miss count=10000 locks=10000
dump --capture small --by lock,type,stack
check "the smallest store keeps exact totals" '
	lossless and (rows(.type == "semaphore") | agree(made.semaphore))'
check "also for a lock with 10,000 stacks" 'on("lockfix_closed"; "semaphore") | sum(.count) == 10000'
check "the report says that detail was lost" '
	.coarse_count > 0 and (.notes | length > 0) and any(.rows[]; .stack | index("other"))'
lockmon dump --capture small --by lock,stack &>table
shows "so does the table" 'table overflowed' table
lockmon stop small

# hot_lock_shows DESCRIPTION: after 17,000 cold locks. Its first waits may meet
# a table that those have filled.
hot_lock_shows()
{
	check "$1" '
		(on("lockfix_rwsem"; $type) + on("other"; $type) | agree(made["rwsem:R"]) and
		 (map(select(.address == "0x" + made.last.address)) | sum(.count) >= 20)) and
		(rows(.type == "semaphore") | agree(made.semaphore))' \
		--arg type "$(type_of rwsem:R)"
}

cold=(miss count=17000 locks=17000)
hot=(wait type=rwsem:R count=40 us=10000)
capture --by address -- lockfix "${cold[@]}" , "${hot[@]}"
hot_lock_shows "a hot lock that comes late gets its row"

fix reset
lockmon start --by address,lock,type -M 1024 -p $$
lockfix "${cold[@]}"
# On a slow host, the worker is resting by now. A read folds all the same.
dump --by lock
lockfix "${hot[@]}"
dump --by address
hot_lock_shows "also in a named capture that is full"
