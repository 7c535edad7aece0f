#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Threads that race in system calls show under the names that perf gives.

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

seen()
{
	dump --capture races --by lock,type,caller
	[[ $(query 'rows(.caller | test($caller)) | length' --arg caller "$1") != 0 ]]
}

# race_shows RACE CALLER LOCK
race_shows()
{
	race "$1" 600 &
	await seen "$2"
	kill $!
	wait $! || true
	check "$1 waits for $3" 'rows(.caller | test($caller)) | any(.lock == $lock)' \
		--arg caller "$2" --arg lock "$3"
}

lockmon start races
race_shows sigaction '^do_sigaction$' siglock
race_shows mmap '^(vm_mmap_pgoff|__vm_munmap)$' mmap_lock

lockmon dump --capture races >table
shows "the default table has its columns" 'count.*total.*p99.*max' table
shows "and names the lock" 'siglock' table
shows "and the caller" 'do_sigaction' table
