#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A mutex waiter spins, sleeps and changes CPU: one wait, in two parts.
#
# vm-kernels: !rt

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

# Only a hook times the spinning exactly.
probe=()
has_tracepoints || probe=(--probe kretprobe)
lockmon start "${probe[@]}" --by lock,type,cpu -L "$(at mutex)"
taskset -c 2 lockfix wait spin_us=20000 us=30000 migrate=1
dump --by lock,cpu
check "it is one wait, timed from its start, on the CPU where it began" '
	on("lockfix_mutex"; "mutex") | agree(made.mutex) and map(.cpu) == [2]'

check "its parts add up" 'on("lockfix_mutex"; "mutex")[0] | .spin_ns + .sleep_ns == .total_ns'
dump --by lock -Y mutex:spin
check "mutex:spin has the spinning and none of the sleep" '
	.total_ns | between(made.mutex_spin; made.mutex.most - made.mutex_sleep)'
dump --by lock -Y mutex:sleep
check "mutex:sleep has the rest" '
	.total_ns | between(made.mutex_sleep; made.mutex.most - made.mutex_spin)'

capture "${probe[@]}" -L "$(at mutex)" -Y mutex:spin -- lockfix wait us=100000
check "behind a sleeping holder, the sleep is not spinning" '
	.count == 1 and .total_ns <= made.mutex.most - made.mutex_sleep'
