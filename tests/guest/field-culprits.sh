#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Real loads whose culprit is hard to name.
#
# vm-kernels: 5.10 6.12 newest
# vm-packages: e2fsprogs
# vm-modules: loop ext4
# vm-timeout: 180
# vm-suite: newest

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/guest/lib-loads.sh
. "$GUEST/lib-loads.sh"

load
ln -s /sys/fs/cgroup cgroup
mount_ext4
mkdir cgroup/{a,b}
cp "$(command -v bash)" mover

# mover_is_blamed COUNT: for at least that many waits.
mover_is_blamed()
{
	dump --by lock,holder
	(($(query 'counts(.holder).mover // 0') >= $1))
}

lockmon start --by lock,holder -L cgroup_threadgroup_rwsem -Y pcpu-sem:R
# shellcheck disable=SC2016 # the inner shells expand these
setsid taskset 3 bash -c '
	for _ in 1 2 3; do (while :; do (:); done) & done
	./mover -c "while :; do for to in a b; do echo \$\$ >cgroup/\$to/cgroup.procs; sleep 0; done; done"' &
# Until the mover has first been seen to wake a task, nothing shows who it is.
await mover_is_blamed 10
unknown=$(query 'counts(.holder).unknown // 0')
await mover_is_blamed $(($(query 'counts(.holder).mover') + 30))
kill -- -$!
wait
lockmon stop
check "forks wait for the task that moves between cgroups" "counts(.holder) |
	.mover + (.unknown // 0) == add and (.unknown // 0) - $unknown <= .mover / 10"

mkdir ext4/watched
coproc watcher ext4/watched 500000
read -r -u "${COPROC[0]}"
lockmon start --by lock,holder,holder-stack -L dentry.d_lock
echo >&"${COPROC[1]}"
wait
dump --by lock,holder,holder-stack
lockmon stop
check "look-ups wait for the watcher" '.rows | share(.holder == "watcher") >= 0.5'
# The others do hold the lock for long, whenever the host takes their virtual CPUs away.
check "in its walk of the directory" 'rows(.holder != "looker") |
	share(.holder == "watcher" and (.holder_stack | any(test("fsnotify")))) >= 0.7'
echo 2 >/proc/sys/vm/drop_caches

touch ext4/log
lockmon start --by lock,holder -L inode.i_rwsem
stall keeper hold lock=i_rwsem type=rwsem:W fd=3 3<ext4/log
for _ in {1..200}; do
	echo line >>ext4/log &
done
waiting_until '.culprits[0].blocks == 200'
sleep 3
release
dump --by lock,holder
lockmon stop
# The shells then wait for each other, for a time that depends on the host.
check "200 shells wait for the task that keeps their file" '
	rows(.holder == "keeper") | sum(.total_ns) >= 200 * 3e9'

# A long write keeps the file's lock. Its task gets little CPU time, in one of two ways.
echo +cpu >cgroup/cgroup.subtree_control
# starved STATE COMMAND: COMMAND prepares the writer's shell.
starved()
{
	lockmon start --by lock,holder,holder-state,holder-cgroup -L inode.i_rwsem
	bash -c "echo \$\$ >cgroup/a/cgroup.procs; $2
		exec dd if=/dev/zero of=memory/file bs=48M count=2 conv=notrunc status=none" &
	while kill -0 $! 2>/dev/null; do
		taskset 2 touch memory/file
	done
	dump --by lock,holder,holder-state,holder-cgroup
	lockmon stop
	check "a $1 holder, with its cgroup" 'rows(.holder == "dd") | max_by(.total_ns) |
		[.holder_state, .holder_cgroup] == [$state, "/a"]' --arg state "$1"
	rm memory/file
}
# Since 6.18, a task is throttled only as it returns to user space, when it holds no lock.
[[ $KERNEL == newest ]] || starved throttled 'echo 10000 50000 >cgroup/a/cpu.max'
echo max >cgroup/a/cpu.max
taskset 1 bash -c 'echo $$ >cgroup/b/cgroup.procs; while :; do :; done' &
hog=$!
echo 20 >cgroup/a/cpu.weight
starved runnable 'taskset -p 1 $$ >/dev/null'
kill $hog
wait || true
rmdir cgroup/{a,b}
echo -cpu >cgroup/cgroup.subtree_control

head -c 4096 /dev/zero >ext4/mapped
coproc frozen-mem ext4/mapped
victim=$!
read -r -u "${COPROC[0]}"
fsfreeze -f ext4
echo >&"${COPROC[1]}"
waiting_until 'any(.waiters[]; .task == "writer")'
echo >&"${COPROC[1]}"
waiting_until 'any(.waiters[]; .task == "mapper")'
cat "/proc/$victim/cmdline" >/dev/null &
waiting_until 'any(.waiters[]; .task == "cat")'
check "a reader of /proc waits for that process's mmap_lock" '
	.waiters[] | select(.task == "cat") | [.lock, .object] == ["mmap_lock", $object]' \
	--arg object "process $victim (frozen-mem)"
check "the chain leads to the frozen file system" '.culprits[0] |
	.task == "writer" and .blocks == 2 and (.object | startswith($frozen))' \
	--arg frozen "frozen file system $PWD/ext4 (loop"

rmmod lockmon
for _ in {1..5}; do
	touch ext4/new &
done
waiting_until '(.waiters | map(select(.task == "touch")) | length) == 5'
lockmon dump --waiting >table
shows "writers are grouped under the frozen mount" \
	"^  5 tasks wait for super_block.s_writers of frozen file system $PWD/ext4 " table
fsfreeze -u ext4
wait
umount ext4 memory
