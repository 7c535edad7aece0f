#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Scans never fault or name a wrong lock, while tasks wake and exit under them.
#
# vm-kernels: !rt
# vm-timeout: 900

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load
count=${SCANS:-300}
scans "$count" "$(at a):lock=a" "$(at b):lock=b" "$(at rwsem):type=rwsem:R" \
	"$(at rwsem):type=rwsem:W" "$(at semaphore):type=semaphore" "$(at rt_mutex):type=rt-mutex" \
	"$(at pcpu_sem):type=pcpu-sem:R" "$(at pcpu_sem):type=pcpu-sem:W" >found
read -r right unknown wrong <found
echo "$count scans: $right right, $unknown unknown, $wrong wrong"
holds "many waits were found" test "$right" -gt "$count"
holds "none had a wrong lock" test "$wrong" = 0
