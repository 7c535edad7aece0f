#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Real loads whose waiting the lock tracepoints miss.
#
# vm-kernels: 5.10 6.12 newest
# vm-packages: e2fsprogs
# vm-modules: loop ext4
# vm-timeout: 120

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/guest/lib-loads.sh
. "$GUEST/lib-loads.sh"

load

ip link set lo up
ln -s /sys/fs/cgroup cgroup
mount_ext4

# Each write holds the inode's lock for a long time, so one writer spins while the other copies.
# Each dd uses its buffer many times, as the faults on a new one contend for other locks.
dump --by lock -- bash -c "$(several 2 \
	'for _ in {1..8}; do dd if=/dev/zero of=memory/file bs=4M count=12 conv=notrunc status=none; done')"
check "two writers of one file: its rwsem comes first" '
	.rows[0] | [.lock, .type] == ["inode.i_rwsem", "rwsem:W"]'

dump -Y all --by type -- bash -c "$(several 4 \
	'dd if=/dev/zero of=ext4/synced bs=4k count=150 oflag=sync,append conv=notrunc status=none')"
check "fsync: the journal comes first" '.rows[0].type == "blocked:journal"'
check "and little is unexplained" '.rows | share(.type == "blocked:misc") < 0.1'

dd if=/dev/zero of=ext4/cold bs=1M count=32 conv=fsync status=none
echo 3 >/proc/sys/vm/drop_caches
dump -Y blocked --by type -- bash -c "$(several 4 'cat ext4/cold >/dev/null')"
check "cold reads wait for folios" '.rows[0].type == "blocked:folio"'

echo +memory >cgroup/cgroup.subtree_control
mkdir cgroup/{tight,a,b}
echo 8M >cgroup/tight/memory.high
# shellcheck disable=SC2016 # the inner shell expands it
dump -Y blocked --by type,cgroup -- bash -c \
	'echo $$ >cgroup/tight/cgroup.procs; timeout -s KILL 2 head -c 10M /dev/zero >memory/big || true'
# 4.19 only makes such a task reclaim memory.
is_like_419 || check "a cgroup over memory.high is throttled" '
	.rows[0] | [.type, .cgroup] == ["blocked:throttle", "/tight"]'
rm memory/big

# shellcheck disable=SC2016 # the inner shell expands it
dump -- bash -c 'for to in a b a b; do sleep 0.15; echo $$ >cgroup/$to/cgroup.procs; done'
if [[ $KERNEL == 5.10 ]]; then
	# Before 6.0 this lock's readers always take the slow path, so it needs no grace period.
	check "moving a process does not wait" 'on("cgroup_threadgroup_rwsem"; "pcpu-sem:W") == []'
else
	check "moving a process waits for cgroup_threadgroup_rwsem" '
		on("cgroup_threadgroup_rwsem"; "pcpu-sem:W") | sum(.count) > 0 and
		all(.caller | test("cgroup"))'
fi
rmdir cgroup/{tight,a,b}
echo -memory >cgroup/cgroup.subtree_control

dump -- tcp-writers
check "eight writers of one socket" '
	on("sock.sk_lock"; "socket") | sum(.count) > 0 and any(.caller == "tcp_sendmsg")'
umount ext4 memory

# Until 6.15 a mapping's lock is an rwsem, and before 6.4 there is none.
if [[ $KERNEL == newest ]]; then
	dump -- race faults 1
	check "a mapping's writer waits for its page faults" '
		on("vma_lock"; "vma") | sum(.count) > 0 and any(.caller | test("vma_modify|mprotect"))'
fi
