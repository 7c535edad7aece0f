#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A kernel without KALLSYMS_ALL cannot name static locks, and must not guess.
#
# vm-kernels: debug clang

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

! has_config KALLSYMS_ALL || skip "this kernel has data symbols"
path=$PATH
load
supplied=$PATH PATH=$path

waits=(-S fixture_wants_ -- lockfix wait count=2 ',' wait lock=pair ',' wait lock=mmap_lock)
capture "${waits[@]}"
check "static locks are unknown; the rest, and callers, have their names" '
	.rows |= map(select(.type != "spinlock")) | counts("\(.lock) \(.caller)") ==
	{"unknown fixture_wants_mutex": 3, "mmap_lock fixture_wants_rwsem_w": 1}'
refused '--vmlinux' lockmon dump -L lockfix_mutex -- true

PATH=$supplied
capture -Y mutex "${waits[@]}"
check "--kallsyms supplies them" '
	counts(.lock | sub("\\+0x.*"; "+")) == {"lockfix_mutex": 2, "lockfix_pair+": 1}'
