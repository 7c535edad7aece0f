#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A wait costs no more once the tables are full, and nothing without a capture.
# The guest's clock counts instructions here, whatever the host's speed.
#
# vm-kernels: 6.1 6.12
# vm-cpus: 1
# vm-icount: yes

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

# cost LOCKS: instructions for each wait.
cost()
{
	fix miss count=10000 "locks=$1"
	fix reset
	fix miss count=10000 "locks=$1"
	made '.semaphore | .most / .count | floor'
}

idle=$(cost 4)
lockmon start -M 64 --by lock,type,address
few=$(cost 4)
many=$(cost 10000)
lockmon stop
stopped=$(cost 4)
rmmod lockmon
absent=$(cost 4)

echo "instructions for a wait: $absent with no module, $idle idle, $stopped stopped;" \
	"$few on 4 locks, $many on 10,000"
# The timer's tick falls among the waits, and adds a little.
holds "an idle module has no probe attached" \
	test $((idle - absent)) -le 10 -a $((stopped - absent)) -le 10
holds "the cost is flat" test $((many * 100)) -le $((few * 125))
