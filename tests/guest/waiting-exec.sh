#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A holder that is stuck in exec blocks whoever reads its stack in /proc, as it
# does ps. The list of waiters must come out all the same.
#
# The shell needs per-VMA locks to get as far as exec without its mmap_lock.
# vm-kernels: newest

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load
lockmon start
mkfifo ready go

# waits_for LOCK
waits_for()
{
	dump --waiting
	[[ $(query "any(.waiters[]; .lock == \"$1\")") == true ]]
}

bash -c 'echo >ready; read -r <go; exec /usr/bin/true' &
victim=$!
read -r <ready
stall blocker hold lock=mmap_lock type=rwsem:R "pid=$victim"
echo >go
await waits_for mmap_lock
cat "/proc/$victim/stat" >/dev/null &
await waits_for signal_struct.exec_update_lock
check "the chain runs from the reader through exec to the holder of mmap_lock" '
	.waiters[] | select(.task == "cat") |
	(.chain | map(.task)) == ["bash", "blocker"] and (.holder_stack | passes("begin_new_exec"))'
release
