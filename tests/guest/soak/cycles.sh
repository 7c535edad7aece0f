#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Loads the module SOAK_CYCLES times (a word for the kernel's command line), sends it
# bad requests, and unloads it with its probes attached and firing.
#
# vm-suite: all
# vm-parallel: no
# vm-timeout: 3600
# vm-allow-log: netlink: .*badreq|callbacks suppressed|a scan area

# shellcheck source=tests/guest/soak/lib.sh
. /tests/guest/soak/lib.sh

probes=(auto auto auto auto auto auto kretprobe)
storm_seen=0

load
rmmod lockmon
taskset -c 1,2 nice -n 19 race mmap 36000 &
for ((cycle = 1; cycle <= ${SOAK_CYCLES:-170}; cycle++)); do
	modprobe lockmon
	lockmon start --probe "${probes[cycle % 7]}"
	fix miss count=10
	bad_requests
	if ((cycle % 5 == 0)); then
		dump
		check "cycle $cycle" 'rows(.caller == "fixture_wants_no_delay") | sum(.count) == 10' >verdict
		grep -v ^ok verdict || true
		storm_seen=$((storm_seen + $(query 'rows(.lock == "mmap_lock") | sum(.count)')))
	fi
	rmmod lockmon
	((cycle % 10)) || echo "$SECONDS s: $cycle cycles, $requests bad requests"
done
holds "the probes were firing: $storm_seen waits of the storm in every fifth cycle" test $storm_seen -gt 0
