#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Under a hypervisor without paravirtual spinlocks, no spinlock fires a
# tracepoint. lockmon must notice that, and count those waits with a kprobe.
#
# vm-kernels: !arm64
# vm-hypervisor: yes

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load
shows "the guest sees a hypervisor" ' hypervisor' /proc/cpuinfo

capture -- lockfix wait type=spinlock count=3 us=1000
check "a temporary capture counts spinlock waits" '
	on("lockfix_spinlock"; "spinlock") |
	sum(.count) == 3 and all(.caller == "fixture_wants_spinlock")'

siglock_shows()
{
	dump -- race sigaction 0.3
	[[ $(query 'any(.rows[]; .lock == "siglock" and .caller == "do_sigaction")') == true ]]
}

holds "siglock shows" await siglock_shows

lockmon start
fix wait type=spinlock
dump
check "a named capture counts them too" '
	(on("lockfix_spinlock"; "spinlock") | sum(.count) == 1) and .uncovered == []'
