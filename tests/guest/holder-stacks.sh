#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A holder that sleeps in a known function is shown there.

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

for kind in mutex rwsem:W; do
	capture -L "$(at mutex rwsem)" --by holder,holder-stack -- \
		lockfix wait "type=$kind" count=2 us=400000 holder=sleeper
	check "$kind" '
		.total_ns as $all | rows(.holder_stack | passes("fixture_keeps_lock")) |
		all(.holder == "sleeper") and sum(.total_ns) > $all / 2'
done

lockmon con -b -o -v -L "$(at mutex)" -- lockfix wait us=500000 2>report
sed -n '/=== owner stack trace ===/,$p' report >owners
shows "contention -o -v" 'fixture_keeps_lock' owners
