#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A storm of futex calls and wake-ups, on 32 CPUs in two nodes with room for 512.
#
# Later kernels count only the CPUs that the firmware offers.
# vm-kernels: 6.1
# vm-suite: all
# vm-timeout: 600
# vm-cpus: 32
# vm-memory: 4096
# vm-cmdline: possible_cpus=512
# vm-qemu: -object memory-backend-ram,id=a,size=2G -numa node,memdev=a,cpus=0-15
# vm-qemu: -object memory-backend-ram,id=b,size=2G -numa node,memdev=b,cpus=16-31

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

shows "the kernel expects 512 CPUs" '^0-511$' /sys/devices/system/cpu/possible
shows "in two nodes" '^0-1$' /sys/devices/system/node/online
modprobe lockmon
lockmon start
futex-storm 64 20
dump --by lock
query '"\(.count) waits, \(.rows | share(.lock | IN("unknown", "other")) * 100)% of their time unnamed"'
check "the storm made waits for futex buckets and run queues" '
	(rows(.lock == "futex_hash_bucket.lock") | sum(.count) > 100) and any(.rows[]; .lock == "rq_lock")'
check "under 1% of the time has no name" '.rows | share(.lock | IN("unknown", "other")) < 0.01'
check "and no wait is lost" lossless
