#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Locks in private structures are named by the functions that take them. Which
# functions exist depends on the kernel, and on what its compiler inlined.
#
# vm-kernels: !debug !clang
# vm-files: module/naming/caller.c:/root/caller.c
# vm-modules: ext4

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load
has_config EXT4_FS || modprobe ext4

# Prints a line for each rule: its class, then its functions.
list_rules()
{
	sed -n '/caller_rules\[\] = {/,/^};/p' /root/caller.c | tr -d '\n\t"' | sed 's/{ /\n/g' |
		sed -n 's/,.*FUNCTIONS(\([^)]*\)).*/ \1/p' | tr -d ,
	echo
}

awk '$2 ~ /^[tT]$/ { sub(/\..*/, "", $3); print $3 }' /proc/kallsyms >functions
list_rules | grep . >rules
holds "the rules were found" test "$(wc -l <rules)" -ge 9
while read -r class names; do
	# Only kernels whose slab allocator has sheaves have this lock.
	[[ $class != node_barn.lock ]] || grep -q sheaf functions || continue
	holds "a rule for $class has a function that exists" grep -qxF "${names// /$'\n'}" functions
done <rules

# What the loads must reach. PREEMPT_RT cannot tell a mutex from a spinlock, and
# kernfs has had an rwsem in each root only since it has had kernfs_root_to_node().
wanted=(rq_lock futex_hash_bucket.lock eventpoll.lock)
has_config PREEMPT_RT || wanted+=(eventpoll.mtx)
! grep -qx kernfs_root_to_node functions || wanted+=(kernfs_root.kernfs_rwsem)
# A path to two of those locks, other than the usual waiting and waking.
paths=('futex_requeue|futex_(un)?lock_pi' 'ep_insert|ep_modify|ep_remove|do_epoll_ctl')

reached()
{
	dump --by lock,address,caller -p "$load"
	query '$wanted / " " - [.rows[].lock] + [($paths / " ")[] as $path |
		select(any(.rows[]; .type != "mutex" and (.caller | test($path))) | not) | $path] |
		join(" ")' --arg wanted "${wanted[*]}" --arg paths "${paths[*]}" >missing
	echo "not reached yet: $(<missing)"
	[[ -z $(<missing) ]]
}

lockmon start --by lock,address,type,process,stack -M 20000
private-locks /sys/fs/cgroup &
load=$!
await reached
kill $load
wait $load || true
find /sys/fs/cgroup/private-locks -depth -type d -delete

# Under PREEMPT_RT, a spinlock_t has another lock inside it, at the same address.
check "each of these locks has one name, by whichever path it was taken" '
	.rows | group_by([.address, .type == "spinlock"]) | map(map(.lock) | unique) |
	map(select(any(test("^(futex_hash_bucket|eventpoll)\\.")) and length > 1)) |
	. == [] or (debug | false)'
check "and no other lock has taken the name of the one eventpoll's" '
	all("eventpoll.lock", "eventpoll.mtx"; . as $name | $report[0].rows |
	    map(select(.lock == $name).address) | unique | length <= 1)' --slurpfile report report.json

# No rule lists the fixture, and a module that is newly loaded has learnt nothing.
rq_lock=$(query 'first(.rows[] | select(.lock == "rq_lock")).address')
rmmod lockmon
modprobe lockmon
capture --by lock -L "$rq_lock" -- lockfix wait type=spinlock "lock=$rq_lock"
check "the run queue's lock has its name, whoever waits for it first" '
	[.rows[].lock] == ["rq_lock"]'
