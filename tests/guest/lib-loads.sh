# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For scenarios with real loads.

# Prints the command for COUNT copies of COMMAND at once. "$i" is each one's number.
several()
{
	echo "for i in {1..$1}; do $2 & done; wait"
}

# Mounts a tmpfs on ./memory, and an ext4 that is kept there on ./ext4. The scenario needs
# the package e2fsprogs, and the modules loop and ext4.
mount_ext4()
{
	mkdir memory ext4
	mount -t tmpfs none memory
	truncate -s 128M memory/disk
	mke2fs -qt ext4 -E lazy_itable_init=0,lazy_journal_init=0 memory/disk
	modprobe loop
	has_config EXT4_FS || modprobe ext4
	mount -o loop memory/disk ext4
}

# waiting_until JQ: repeats "dump --waiting" until that is true of it.
waiting_until()
{
	local deadline=$((SECONDS + 20))

	until dump --waiting && [[ $(query "$1") == true ]]; do
		((SECONDS < deadline)) || { fail "never true: $1" report.json; return; }
		sleep 0.02
	done
}
