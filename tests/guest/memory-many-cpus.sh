#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Memory follows the CPUs that are online, and not the room for more. Later kernels count only the
# CPUs that the firmware offers.
#
# vm-kernels: 5.10 6.1
# vm-cmdline: possible_cpus=256

# shellcheck source=tests/guest/lib-memory.sh
. "$(dirname "$0")/lib-memory.sh"

shows "the kernel expects 256 CPUs" '^0-255$' /sys/devices/system/cpu/possible
check_memory 10
