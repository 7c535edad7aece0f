#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Over 10,000 stalls a second: the worst are kept, the rest are counted, and no wait is lost.
#
# vm-kernels: !rt !debug
# vm-icount: yes
# vm-cpus: 1

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load
lockmon start --stall 1ms -Y semaphore,mutex
lockfix wait us=2000000 holder=sleeper &
for ((i = 0; i < 100; i++)); do
	lockfix miss us=4000 count=150 locks=15000 from=$((i * 150)) &
done
wait
dump --by lock
waits=$(query .count)
lockmon stalls --format json >report.json
check "all are listed or counted" '.count + .dropped | between(15001; $waits)' \
	--argjson waits "$waits"
check "the log is full, and has the worst" '.count == 128 and
	(.stalls | max_by(.duration_ns) | .holder == "sleeper" and .duration_ns >= 2e9)'
dump --by lock -Y semaphore
check "no wait is lost" 'lossless and .count == 15000'
check "the rate was as claimed" '.count / (.total_ns / 1e9 / 100) >= 10000'
