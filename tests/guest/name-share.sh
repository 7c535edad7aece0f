#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Under real loads, 99% of wait time has a name and 90% an exact one.
#
# vm-suite: all
# vm-kernels: !debug !clang !arm64
# vm-packages: e2fsprogs
# vm-modules: loop ext4
# vm-timeout: 300

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

ip link set lo up
truncate -s 256M disk
mke2fs -qt ext4 disk
modprobe loop
has_config EXT4_FS || modprobe ext4
mkdir ext4
mount -o loop disk ext4

# Prints the shares, and the inexact names that weigh most.
summarise()
{
	query '.total_ns as $all | def share: sum(.total_ns) * 1000 / $all | round / 10;
		"\($load): \(.count) waits, named \(rows(.lock | IN("unknown", "other") | not) | share)%," +
		" exact \(rows(.lock_exact) | share)%",
		(rows(.lock_exact | not)[:$top][] | select([.] | share >= 0.1) |
		 "    \([.] | share)% \(.lock) \(.type) \(.caller)")' \
		--arg load "$1" --argjson top "$2"
}

lockmon record -o messages.saved -a -- race messages 4
for stressor in fork dentry rename pipe epoll futex sock vm hdd; do
	lockmon record -o "$stressor.saved" -a -- stress-ng --quiet --timeout 4 \
		--temp-path ext4 --vm-bytes 128M --hdd-bytes 32M "--$stressor" 6
done
umount ext4

inputs=()
for file in *.saved; do
	dump -i "$file"
	summarise "${file%.saved}" 4
	inputs+=(-i "$file")
done
dump "${inputs[@]}"
summarise all 12
check "99% has a name" '
	(rows(.lock | IN("unknown", "other")) | sum(.total_ns)) <= .total_ns * 0.01'
check "90% has an exact one" '(rows(.lock_exact) | sum(.total_ns)) >= .total_ns * 0.9'

# Callers that only ever take one lock show that names from real loads are true.
# Locking code takes a task's own spinlocks on any caller's behalf.
check "no name contradicts its caller" '
	{"do_sigaction": "^siglock$", "scheduler_tick": "^rq_lock$", "sched_tick": "^rq_lock$",
	 "rmqueue_bulk": "^zone_lock$", "free_pcppages_bulk": "^zone_lock$",
	 "futex_wake": "futex", "futex_q_lock": "futex", "vm_mmap_pgoff": "^mmap_lock",
	 "folio_lruvec_lock_irqsave": "lru_lock", "lock_rename": "^(inode|super_block)\\.",
	 "unix_stream_sendmsg": "^(unix_)?sock\\.", "inode_sb_list_add": "^super_block\\."} as $takes |
	rows(.lock_exact and $takes[.caller] and (.lock | test("^task_struct.(pi|blocked)_lock$") | not)) |
	length > 0 and (map(select($takes[.caller] as $name | .lock | test($name) | not)) |
			. == [] or (debug | false))'
