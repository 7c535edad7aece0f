/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Allocation that fails quietly rather than put the host under memory pressure. Process
 * context only, since it may sleep. The caller owns what it gets.
 */
#ifndef LM_UTIL_MEMORY_H
#define LM_UTIL_MEMORY_H

#include <linux/sizes.h>
#include <linux/slab.h>

#include "compat/vmalloc.h"

#define LM_GFP (GFP_KERNEL | __GFP_NOWARN | __GFP_RETRY_MAYFAIL)

/* Some kernels' vmalloc warns about __GFP_RETRY_MAYFAIL. This too keeps the OOM killer away. */
#define LM_GFP_LARGE (GFP_KERNEL | __GFP_NOWARN | __GFP_NORETRY)

/* The memory is zeroed, and not rounded up to a power of two. Free it with vfree(). */
static inline void *lm_alloc_large(size_t size)
{
	return lm_vmalloc(size, LM_GFP_LARGE | __GFP_ZERO);
}

#endif /* LM_UTIL_MEMORY_H */
