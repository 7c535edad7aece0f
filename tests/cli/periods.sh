#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Snapshots of one named capture. Each holds all that came before it, so diff must take
# the difference, and a merge must count each wait once.

# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

# reading SECONDS WAITS [JQ]: the capture after that long, with so many waits of 1 ms.
reading()
{
	jq -n --argjson s "$1" --argjson n "$2" '{
		format: "lockmon-snapshot", version: 1, duration_ns: ($s * 1e9),
		origin: {host: "web", kernel: "6.1", capture: "default", capture_id: "0x77",
			 started_us: (1700000000000000 + $s)},
		dimensions: ["lock", "type", "stack"], lost: {waiters: ($n / 1000 | floor)},
		rows: [{type: "mutex", lock: "log", wait: [$n, $n * 1e6, 1e6, 1e6],
			histogram: [28, $n]}]} | '"${3:-.}"
}

# compare BEFORE AFTER: each side's length, count and rate, and the exit status.
compare()
{
	lockmon diff "$1" "$2" --threshold 10% --format json 2>/dev/null |
		jq -c '[.before, .after] | map([.duration_ns / 1e9, .count, .count_per_s])'
	echo "${PIPESTATUS[0]}"
}

# Ten waits a second for most of a day, and then a thousand a second for ten seconds.
for release in '.' 'del(.origin.capture_id)'; do
	name=${release/#./with ids}
	name=${name/#del*/as 0.1.0 wrote them}
	reading 50000 500000 "$release" >first
	reading 50010 510000 "$release" >second
	check "$name: diff finds a hundredfold regression" \
		prints $'[[50000,500000,10],[10,10000,1000]]\n3' compare first second
	check "$name: and the other way round, a gain" \
		prints $'[[10,10000,1000],[50000,500000,10]]\n0' compare second first
	check "$name: a file against itself is whole on both sides" \
		prints $'[[50000,500000,10],[50000,500000,10]]\n0' compare first first
	for order in 'first second' 'second first' 'first second first second'; do
		# shellcheck disable=SC2086 # one word for each file
		check "$name: a merge of $order has each wait once" prints '[510000,50010,510,1]' \
			query '[.count, .duration_ns / 1e9, .lost, .origin.snapshots]' -i $order
	done
done

reading 50000 500000 >first
reading 50010 510000 >second
check "the headings give the capture and each period" prints "\
From capture 'default' on web (6.1), 2023-11-14 22:13:20 to 2023-11-15 12:06:40 UTC
From capture 'default' on web (6.1), 2023-11-15 12:06:40 to 12:06:50 UTC" \
	grep -o 'From .*' <(lockmon diff first second)
for view in '' '--format flamegraph'; do
	# shellcheck disable=SC2086 # several words
	check "so does dump $view" grep "From capture 'default' on web (6.1), 2023-11-14 22:13:20 to" \
		<(lockmon dump -i first $view)
done
check "so does --waiting" grep 'From a temporary capture on alpha.* 22:13:20 to 22:13:30 UTC' \
	<(lockmon dump -i "$SAMPLE" --waiting)
check "a merge says what it left out" grep '^Note: 1 file was not added' \
	<(lockmon dump -i first second)

reading 100 7 '.origin.host = "db"' >elsewhere
check "pipes are merged too, and other hosts are added" prints '[510007,2]' \
	query '[.count, .origin.snapshots]' -i <(cat elsewhere) -i <(cat first) -i <(cat second)
reading 20 30 '.origin.capture_id = "0x78"' >restarted
check "a capture that was started again is another capture" prints 500030 \
	query .count -i first restarted
reading 20 30 'del(.origin.capture)' >temporary
check "a temporary capture that is given twice counts once" \
	prints "$(query .count -i temporary)" query .count -i temporary temporary
reading 20 30 'del(.origin.capture_id) | .origin.started_us += 6e10' >restarted
check "without ids, its start tells" prints 500030 query .count -i first restarted

reading 5 40 '.origin.offset_ns = 50010e9' >next
reading 5 40 '.origin.offset_ns = 100e9' >within
reading 5 40 '.origin.offset_ns = 50008e9' >across
check "a later period is added" prints 510040 query .count -i second next
check "a period within another is not" prints 510000 query .count -i within second
check "periods that partly overlap are refused" refuses 'second and across both hold' \
	dump -i second across
reading 50010 900 '.origin.filters = "-L log"' >narrow
check "so are readings with different filters" refuses 'differ in period or in filters' \
	diff first narrow

lockmon record -i first elsewhere -o monday
reading 200 14 '.origin.host = "db"' >elsewhere
lockmon record -i second elsewhere -o tuesday
check "merges of the same captures are subtracted too" prints '[110,10007]' \
	jq -c '[.after.duration_ns / 1e9, .after.count]' <(lockmon diff monday tuesday --format json)
