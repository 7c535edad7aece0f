#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The reports of -I add up to what one read of the same waits gives. The clock counts
# instructions, since a CPU that the host stalls would report part of a wait an interval late.
#
# vm-icount: yes
# vm-cpus: 1

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

locks=(-L 'lockfix_closed,lockfix_semaphore' -Y semaphore)
# Long waits span intervals, and the many paths overflow a small store.
orders=(wait type=semaphore count=2 us=350000)
for _ in 1 2 3; do
	orders+=(',' miss count=600 paths=300 ',' wait type=semaphore us=120000)
done

# adds_up DESCRIPTION ARGUMENT...
adds_up()
{
	fix reset
	lockmon start whole "${locks[@]}"
	lockmon dump --format json -I 0.1 --by lock,stack "${@:2}" -- lockfix "${orders[@]}" >lines
	dump --capture whole --by lock
	lockmon stop whole
	check "$1: by lock, every wait is counted once" '
		counts(.lock) == ({rows: [$lines[].rows[]]} | counts(.lock)) and .count == 1805' \
		--slurpfile lines lines
	check "$1: and all of its time" '
		made.semaphore as $made | $lines | sum(.total_ns) | between($made.least; $made.most)' \
		--slurpfile lines lines
	check "$1: no interval has more than its own" '
		$lines | length > 1 and all(.total_ns <= .duration_ns + 1e6)' --slurpfile lines lines
}

adds_up temporary "${locks[@]}"
lockmon start small "${locks[@]}" -M 64
fix miss count=500 paths=250
adds_up "named, with rows being merged" --capture small
