#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Merging snapshots from many hosts, boots and kernels.

# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

answers "a file twice is twice the figures" '[20000000000,238,6,8,1000000000]' \
	'[.duration_ns, .count, (.rows | length), .rows[0].count - 200, .rows[0].max_ns]' -i "$SAMPLE"

jq '.origin.host = "beta" | .lost.nested = 2 | .uncovered = ["semaphore"] |
    .dimensions -= ["cpu"] | .frames[].address = "0x1"' "$SAMPLE" >beta
answers "loss and coverage are merged" '[2,["semaphore"],"various","6.12.0",2]' \
	'[.lost, .uncovered, .origin.host, .origin.kernel, .origin.snapshots]' -i beta
answers "stacks match across boots" '[8,["write_log.isra.0+0x20","ksys_write+0x40"]]' \
	'.rows[0] | [.count, .stack]' -i beta --by stack
check "a dimension that one file lacks is refused" refuses 'without cpu' \
	dump -i "$SAMPLE" -i beta --by cpu
check "a bad file is named" refuses '^lockmon: /dev/null: ' dump -i "$SAMPLE" -i /dev/null
lockmon record -i "$SAMPLE" -i beta -o both
check "a merge can be saved, and merged again" prints '[357,3]' \
	query '[.count, .origin.snapshots]' -i both -i beta

# Ten builds, with other offsets, addresses and task ids in each.
inputs=()
for build in {0..9}; do
	generate 100 "host=host-$build" "kernel=6.$build" "shift=$build" >"build-$build"
done
for ((file = 0; file < 1000; file++)); do
	inputs+=(-i "build-$((file % 10))")
done
check "1000 snapshots give exact totals, in the rows of one" \
	prints '[1000000,14950000000,100,[10000]]' \
	query '[.count, .total_ns, (.rows | length), (.rows | map(.count) | unique)]' \
	"${inputs[@]}" --by lock,stack,task
