#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What "record" saves as root, in a time namespace, and when its capture goes.
#
# vm-kernels: newest
# vm-packages: bsdutils

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load
closed=$(at closed)
prefixes=$(printf '%.9s\n' "${closed#0x}" "$(address_of vfs_write)" | paste -sd '|')

lockmon start --by lock,address,type,stack --stall 1ms
lockfix miss count=3 , wait us=20000
unshare -fT --monotonic 864000 lockmon record -o ids
lacks "root saves no address" "$prefixes" ids
holds "dates ignore a time namespace" jq -e '[.origin.started_us, .stalls[].started_us,
	(.rows[].worst_us | values)] | length > 2 and all(now - . / 1e6 | fabs < 3600)' ids
lockmon record --addresses -o raw
shows "unless asked to" "$closed" raw
dump -i ids --by address
dump --by lock -L "$(query 'rows(.lock == "lockfix_closed")[0].address')" 2>/dev/null
check "an id from the file works on the capture" '.count == 3'
lockmon record -L "$closed" -o filtered
lacks "-L ADDRESS saves no address" "$prefixes" filtered
dump -i filtered --by lock
check "and still filters" '.count == 3'
lockmon stop

# On a terminal, the line of progress shows when the tool has read the waits.
script -qefc "lockmon record -d 600 -L $closed -Y semaphore -o cut" screen </dev/null >/dev/null &
await grep -qs capturing screen
fix miss count=5
await grep -q ', 5 waits' screen
await rmmod lockmon
status=0
wait $! || status=$?
shows "rmmod is reported" 'no longer loaded' screen
dump -i cut --by lock
check "and what had been read is saved" '.count == 5 and $status == 1' --argjson status $status
