#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# On a named capture, -I counts a wait that passes --min-wait only after some intervals.
#
# vm-kernels: newest

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

lockmon start -L "$(at semaphore)" -Y semaphore
dump --capture default -I 0.1 --min-wait 400ms --by lock -- lockfix wait type=semaphore us=600000
mv report.json lines
dump --by lock
check "it is counted once, with all of its time" '
	.count == 1 and [.count, .total_ns] == ($lines | [sum(.count), sum(.total_ns)])' --slurpfile lines lines
