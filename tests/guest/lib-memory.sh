# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What a capture takes, by its own account and by the kernel's.

# shellcheck source=tests/guest/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

# Prints the KiB that the kernel has allocated for itself. Pages are counted by
# what is not free, so nothing escapes by the allocator that it uses.
kernel_kib()
{
	echo 2 >/proc/sys/vm/drop_caches
	echo 1 >/proc/sys/vm/stat_refresh
	awk '
		FILENAME ~ /zoneinfo/ { if ($1 == "count:") used -= $2 * 4; next }
		/^MemTotal/ { used += $2 }
		/^(MemFree|Cached|AnonPages|PageTables|KernelStack):/ { used -= $2 }
		END { print used }' /proc/zoneinfo /proc/meminfo
}

percpu_kib()
{
	awk '/^Percpu:/ { kib = $2 } END { print kib + 0 }' /proc/meminfo
}

# check_memory BUDGET_MIB
check_memory()
{
	local budget=$(($1 * 1024)) before idle full stopped claimed kept
	# Slabs and deferred frees move by this much by themselves.
	local noise=1024

	modprobe lockfix
	lockmon --version >/dev/null
	before=$(kernel_kib)
	modprobe lockmon
	idle=$(kernel_kib)
	kept=$(percpu_kib)
	lockmon start
	for _ in 1 2 3; do
		fix miss count=10000 paths=10000
		dump -E 1
	done
	full=$(kernel_kib)
	claimed=$(lockmon status --format json | jq '.captures[0].memory_bytes / 1024 | ceil')
	lockmon stop
	# The per-CPU allocator keeps freed pages for the next caller, so leave those out.
	kept=$(($(percpu_kib) - kept))
	stopped=$(($(kernel_kib) - kept))

	echo "KiB: idle $((idle - before)), full $((full - idle)), claimed $claimed," \
		"left $((stopped - idle))"
	holds "an idle module holds no tables" test $((idle - before)) -le $noise
	holds "a default capture claims no more than $1 MiB" test "$claimed" -le $budget
	holds "and takes no more than it claims" test $((full - idle)) -le $((claimed + noise))
	holds "the measure sees it" test $((full - idle)) -ge $((claimed / 4))
	holds "stopping gives it back" test $((stopped - idle)) -le $noise
	kept=$(percpu_kib)
	for _ in 1 2 3; do
		lockmon start
		lockmon stop
	done
	holds "and later captures use the same per-CPU pages" test $(($(percpu_kib) - kept)) -le $noise
}
