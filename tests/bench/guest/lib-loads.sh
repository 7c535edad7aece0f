# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2317 # the loads are called by name
#
# Real loads. A benchmark that uses them needs the packages e2fsprogs, xfsprogs, sqlite3 and
# tcc, the modules loop, ext4 and xfs, and 3 GiB of memory.

LOADS=(database web_server 'fsync_on ext4' 'fsync_on xfs' cold_compile container_churn reclaim)

mkdir memory ext4 xfs
mount -t tmpfs none memory
truncate -s 512M memory/{ext4,xfs}
mke2fs -qt ext4 -E lazy_itable_init=0,lazy_journal_init=0 memory/ext4
mkfs.xfs -q memory/xfs
modprobe -a loop xfs
grep -qw ext4 /proc/filesystems || modprobe ext4
mount -o loop memory/ext4 ext4
mount -o loop memory/xfs xfs
ip link set lo up
echo +memory >/sys/fs/cgroup/cgroup.subtree_control

mkdir ext4/{site,source}
for ((i = 0; i < 100; i++)); do
	head -c 256K /dev/zero >"ext4/site/$i"
	seq -f "int f${i}_%g(int x);" 200 >"ext4/source/$i.h"
	seq -f '#include "%g.h"' "$((i / 2))" "$i" >"ext4/source/$i.c"
done
for i in 0 1 2 3; do
	head -c 48M /dev/zero >"ext4/big.$i"
done
busybox httpd -f -p 127.0.0.1:8000 -h ext4/site &
server=$!
sqlite3 ext4/db 'pragma journal_mode = wal; create table t(x)' >/dev/null

# four FUNCTION [ARGUMENT]...: runs four copies at once, and gives each its number too.
four()
{
	local each jobs=()

	for each in 0 1 2 3; do
		"$@" "$each" &
		jobs+=($!)
	done
	wait "${jobs[@]}"
}

database()
{
	{
		echo '.timeout 60000'
		seq -f 'insert into t values(randomblob(%g));' 2000 2150
	} | sqlite3 ext4/db
}

web_server()
{
	local file

	for ((file = $1; file < 100; file += 4)); do
		busybox wget -qO /dev/null "http://127.0.0.1:8000/$file"
	done
}

fsync_on()
{
	dd if=/dev/zero "of=$1/log.$2" bs=8k count=200 oflag=sync status=none
}

cold_compile()
{
	local file

	for ((file = $1; file < 100; file += 4)); do
		tcc -c "ext4/source/$file.c" -o "ext4/source/$file.o"
	done
}

container_churn()
{
	local cgroup=/sys/fs/cgroup/box$1

	for _ in {1..10}; do
		mkdir "$cgroup"
		bash -c "echo \$\$ >$cgroup/cgroup.procs; exec unshare -fimnpu --mount-proc true"
		rmdir "$cgroup"
	done
}

reclaim()
{
	local cgroup=/sys/fs/cgroup/small$1

	mkdir "$cgroup"
	echo 12M >"$cgroup/memory.max"
	echo "$BASHPID" >"$cgroup/cgroup.procs"
	for _ in 1 2 3; do
		cat "ext4/big.$1" >/dev/null
	done
}

# each_load FUNCTION: calls it with each load's name, with cold caches. Then cleans up.
each_load()
{
	local name

	for name in "${LOADS[@]}"; do
		sync
		echo 1 >/proc/sys/vm/drop_caches
		"$1" "$name"
	done
	kill "$server"
	wait "$server" || true
	umount ext4 xfs
	umount -l memory
}
