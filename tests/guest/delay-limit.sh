#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Delays from -J take a fifth of a CPU's time, after a first burst of 100 ms.
# The guest's clock counts instructions, so a stalled emulator cannot be mistaken
# for a delay.
#
# vm-kernels: 6.1 6.12
# vm-cpus: 1
# vm-icount: yes

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

# Without the limit, these delays would take 1 s, or two thirds of the time. They
# are what the fixture timed beyond the waits. The margins allow for its overhead,
# and for the time before the first wait and after the last delay.
capture -L "$(at mutex)" -J "10ms@$(at mutex)" -- lockfix wait count=100 us=5000
check "delays use their share of the time, and no more" '
	(1e8 + .duration_ns / 5) as $limit |
	made.mutex.most - (on("lockfix_mutex"; "mutex") | sum(.total_ns)) |
	between($limit - 2e7; $limit + 2e6)'
