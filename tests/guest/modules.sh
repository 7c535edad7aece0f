#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# One module takes another's place in memory. Neither gets the other's names.

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

lockmon start
for round in 1 2; do
	for visitor in visitor_x visitor_y; do
		modprobe $visitor
		echo "round $round: $(grep "^$visitor" /proc/modules)"
		rmmod $visitor
	done
done
modprobe visitor_y
dump --by lock,caller,stack -Y semaphore

check "each wait has its own module's caller" '
	counts("\(.caller) \(.caller_module)") ==
	{"visitor_x_waits visitor_x": 8, "visitor_y_waits visitor_y": 17}'
check "no stack mixes the two" '
	all(.rows[]; .caller_module as $own | .stack | map(select(test("visitor_[xy]"))) |
		     all(contains($own)))'
if has_config KALLSYMS_ALL; then
	check "nor does a lock" 'all(.rows[]; .lock == .caller_module + "_lock")'
fi
