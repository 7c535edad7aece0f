#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A waiter's frames are those that eu-stack finds, the C library's included.
#
# vm-kernels: 5.10 newest
# vm-suite: all
# vm-build: tests/user-stacks/programs.mk
# vm-packages: elfutils libc6-dbg
# vm-alone: yes

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

# eu-stack cannot attach to a task that is blocked in the kernel. SIGSTOP stops it as
# it returns from the system call, when its user stack is the same as during the wait.
hold_still()
{
	allocate-lld-pie order take &
	lockfix await count=2
	kill -STOP $!
	lockfix release
	await grep -q '^State:.T' /proc/$!/status
	eu-stack --inlines --source -p $! >reference
	kill -CONT $!
	wait $!
}

load
export -f hold_still await
stall holder hold
dump --by user-stack -L lockfix_mutex -- bash -ec hold_still

# A line for each frame: its file and line, if known, and in our own code its function.
awk '/^#/ { if (count++) print frame; frame = "-"; name = $3; sub(/\(.*/, "", name) }
     /^ / { n = split($1, path, "/"); split(path[n], part, ":"); frame = part[1] ":" part[2]
	    if (part[1] == "allocate.cc") frame = frame " " name }
     END { print frame }' reference >expected
query '.rows[].user_stack[] | capture("^(?<name>.*) \\((.*/)?(?<at>[^/]*:[0-9]+)\\)") // {at: "-"} |
	if .at | startswith("allocate.cc") then "\(.at) \(.name)" else .at end' >found
shows "the reference has an inlined frame" 'shop::Basket::send' expected
holds "frames agree" diff expected found

dump --by user-stack -L mmap_lock -- allocate-ld-pie 3
check "a thread's stack ends at its start" 'any(.rows[].user_stack; any(test("^malloc ")) and
	(.[-2] | test("^start_thread ")) and (.[-1] | test("clone")))'
