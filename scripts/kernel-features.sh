#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Usage: kernel-features.sh OUTPUT COMPILER [FLAG...]
#
# Writes a header that defines LM_HAVE_x for each trial that the target kernel's
# headers accept. Kbuild runs it with the target's compiler and flags.
#
# The headers take far longer to read than the trials, so all trials share one
# compilation, each under a file name of its own that shows in its errors. Those
# that drew none are then compiled again and must pass, so that a broken
# toolchain fails the build instead of reading as a kernel with no features.
set -eu

output=$1
shift

# A name, then an expression that is valid only with the feature.
trials='
CONTENTION_TRACEPOINTS check_trace_callback_type_contention_begin
RELEASE_TRACEPOINT check_trace_callback_type_contended_release
RT_MUTEX_BASE ((struct rt_mutex_base *)0)->owner
MUTEX_FIRST_WAITER ((struct mutex *)0)->first_waiter
OBJPOOL ((struct objpool_head *)0)->cpu_slots
INVALIDATE_LOCK ((struct address_space *)0)->invalidate_lock
I_PRIVATE_LOCK ((struct address_space *)0)->i_private_lock
PRIVATE_LOCK ((struct address_space *)0)->private_lock
LRUVEC_LOCK ((struct lruvec *)0)->lru_lock
FS_LOCK ((struct fs_struct *)0)->lock
FS_SEQLOCK ((struct fs_struct *)0)->seq.lock
EXEC_UPDATE_LOCK ((struct signal_struct *)0)->exec_update_lock
PTDESC ((struct ptdesc *)0)->ptl
PAGE_PTL ((struct page *)0)->ptl
VMA_LOCK ((struct vma_lock *)0)->lock
BLOCKED_LOCK ((struct task_struct *)0)->blocked_lock
LIST_LRU_ONE_LOCK ((struct list_lru_one *)0)->lock
'

# Prints a program with every trial whose name is not in the log $1.
program()
{
	for header in linux/fs.h linux/fs_struct.h linux/kprobes.h linux/list_lru.h \
		linux/mm_types.h linux/mmzone.h linux/rtmutex.h linux/sched/signal.h \
		trace/events/lock.h; do
		echo "#include <$header>"
	done
	echo "$trials" | while read -r name expression; do
		[ -n "$name" ] || continue
		case $1 in *"trial-$name:"*) continue ;; esac
		echo "#line 1 \"trial-$name\""
		echo "unsigned long LM_HAVE_$name = sizeof(&$expression);"
	done
}

compile()
{
	"$@" -DKBUILD_MODNAME='"lockmon"' -DKBUILD_BASENAME='"trial"' -w -fsyntax-only -x c -
}

errors=$(program '' | compile "$@" 2>&1) || true
if ! program "$errors" | compile "$@"; then
	echo "lockmon: $1 cannot compile against this kernel's headers" >&2
	exit 1
fi
program "$errors" | sed -n 's/^unsigned long \(LM_HAVE_[A-Z_]*\) .*/#define \1 1/p' >"$output"
