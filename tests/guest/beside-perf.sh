#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# lockmon and perf watch the same load, and count the same waits for each lock.
#
# vm-kernels: newest
# vm-suite: all
# vm-needs: perf
# vm-timeout: 240

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load
mount -t tracefs tracefs /sys/kernel/tracing

# compare LOAD: lockmon's capture is within perf's, and both end with the load.
compare()
{
	perf lock contention -ab -l -x , -F contended,wait_total --output perf.csv -- \
		bash -c "lockmon dump -a --by address --format json -- $1 >report.json" 2>/dev/null
	jq -Rn '[inputs | select(startswith("#") | not) | split(", ") |
		 {key: ("0x" + .[2]), value: (.[0] | tonumber)}] | from_entries' perf.csv >perf.json
	query 'counts(.address) as $ours | .rows | unique_by(.address) |
		sort_by(-$ours[.address])[:8][] |
		"\(.lock) \(.type): lockmon \($ours[.address]), perf \($perf[0][.address])"' \
		--slurpfile perf perf.json
}

compare 'lockfix wait count=50 , wait type=spinlock count=20 , wait type=rwsem:W count=30'
check "staged waits agree exactly" '
	[on("lockfix_mutex"; "mutex"), on("lockfix_spinlock"; "spinlock"),
	 on("lockfix_rwsem"; "rwsem:W") | .[0] | [.count, $perf[0][.address]]] ==
	[[50, 50], [20, 20], [30, 30]]' --slurpfile perf perf.json

compare 'race sigaction 3'
check "so does a hot spinlock, within 1%" '
	on("siglock"; "spinlock") | max_by(.count) |
	.count > 100 and (.count / $perf[0][.address] | between(0.99; 1.01))' \
	--slurpfile perf perf.json

compare 'race mmap 3'
check "and a hot rwsem" '
	counts(.address) as $ours | rows(.lock == "mmap_lock") | max_by(.count) |
	.count > 100 and ($ours[.address] / $perf[0][.address] | between(0.99; 1.01))' \
	--slurpfile perf perf.json
umount /sys/kernel/tracing
