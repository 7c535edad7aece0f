#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# With room for 255 CPUs, the most that this machine type has, it takes 64 MiB.
#
# vm-kernels: 6.12
# vm-cpus: 2,maxcpus=255

# shellcheck source=tests/guest/lib-memory.sh
. "$(dirname "$0")/lib-memory.sh"

shows "the kernel expects them all" '^0-254$' /sys/devices/system/cpu/possible
check_memory 64
