#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A wait costs no more once the tables are full. The guest's clock counts
# instructions here, so this does not depend on the host's speed.
#
# vm-kernels: 6.1
# vm-cpus: 1
# vm-icount: yes

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

lockmon start -M 64 --by lock,type,address

# cost LOCKS: instructions for each wait.
cost()
{
	fix miss count=10000 "locks=$1"
	fix reset
	fix miss count=10000 "locks=$1"
	made '.semaphore | .most / .count | floor'
}

few=$(cost 4)
many=$(cost 10000)
echo "instructions for a wait, with the kernel's own: $few on 4 locks, $many on 10000"
holds "the cost is flat" test $((many * 100)) -le $((few * 125))
