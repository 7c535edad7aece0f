#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Thousands of locks that only a caller can name, as futex buckets are, share a row.
#
# vm-kernels: 6.1 6.12
# vm-cpus: 1
# vm-icount: yes

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load
lockmon start -Y semaphore
# At real-time priority, the load keeps the worker from emptying the tables.
chrt -f 1 lockfix miss count=10000 locks=10000 allocated=1
dump --by lock,caller
check "no table overflows" '.coarse_count == 0 and (.rows | agree(made.semaphore))'
