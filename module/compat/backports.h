/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The newest names of functions and constants, for kernels that know them by older ones. Any
 * context that the kernel's own function allows; there is no state.
 */
#ifndef LM_COMPAT_BACKPORTS_H
#define LM_COMPAT_BACKPORTS_H

#include <linux/capability.h>
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/stacktrace.h>
#include <linux/string.h>
#include <linux/uaccess.h>

#include "compat/features.tried.h"

/* This capability was split from CAP_SYS_ADMIN. */
#ifndef CAP_PERFMON
#define CAP_PERFMON		CAP_SYS_ADMIN
#endif

#ifndef PF_IO_WORKER
#define PF_IO_WORKER		0
#endif

#ifndef LM_HAVE_PAGE_OFFLINE
#define PageOffline		PageBalloon
#endif

#ifndef LM_HAVE_KFREE_SENSITIVE
#define kfree_sensitive		kzfree
#endif

#ifndef LM_HAVE_TOTALRAM_FUNCTION
#define totalram_pages()	totalram_pages
#endif

#ifndef LM_HAVE_STR_HAS_PREFIX
static inline size_t str_has_prefix(const char *text, const char *prefix)
{
	return strstarts(text, prefix) ? strlen(prefix) : 0;
}
#endif

#ifndef LM_HAVE_NOFAULT_COPIES
/* A vendor may have these as macros for the old functions. */
#undef copy_from_kernel_nofault
#undef copy_from_user_nofault
#define copy_from_user_nofault	probe_user_read

/* probe_kernel_read() would also read user memory and, on x86, warn of an impossible address. */
static inline long copy_from_kernel_nofault(void *to, const void *from, size_t size)
{
#ifdef CONFIG_X86_64
	bool is_kernel = (unsigned long)from >= -TASK_SIZE_MAX;
#else
	bool is_kernel = (long)from < 0;
#endif

	return is_kernel ? probe_kernel_read(to, from, size) : -ERANGE;
}
#endif

#ifndef LM_HAVE_STACK_TRACE_SAVE
static __always_inline unsigned int stack_trace_save(unsigned long *entries, unsigned int room,
						     unsigned int skip)
{
	struct stack_trace trace = { .max_entries = room, .entries = entries, .skip = skip };

	save_stack_trace(&trace);
	/* If there is room, the kernel marks the end with an extra entry. */
	return trace.nr_entries - (trace.nr_entries && entries[trace.nr_entries - 1] == ULONG_MAX);
}
#endif

#endif /* LM_COMPAT_BACKPORTS_H */
