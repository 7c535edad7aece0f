#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A lock that is named by its caller keeps that name when its stack is given up.
#
# vm-kernels: 6.1 6.12
# vm-build: tests/bench/progs
# vm-cpus: 1
# vm-icount: yes
# vm-cmdline: preempt=full

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

lockmon start -M 64 --by lock,type,stack -Y semaphore,mutex
# At real-time priority, the load keeps the worker from emptying the full table.
chrt -f 1 bash -c 'echo miss count=1000 paths=1000 >/proc/lockfix; exec mix 100 epoll'
dump --by lock,caller
check "the waits met a full table" 'rows(.type == "mutex" and .caller == "other") | sum(.count) > 10'
check "and have their lock's name" 'rows(.type == "mutex") | all(.lock == "eventpoll.mtx")'
