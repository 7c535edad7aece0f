/* SPDX-License-Identifier: GPL-2.0 */
/* vmalloc with a choice of flags. Process context, as it may sleep. The caller frees with vfree(). */
#ifndef LM_COMPAT_VMALLOC_H
#define LM_COMPAT_VMALLOC_H

#include <linux/mm.h>
#include <linux/vmalloc.h>

#include "compat/compat.h"

static inline void *lm_vmalloc(size_t size, gfp_t flags)
{
#ifdef LM_HAVE_VMALLOC_PROTECTION
	return __vmalloc(size, flags, PAGE_KERNEL);
#else
	return __vmalloc(size, flags);
#endif
}

#endif /* LM_COMPAT_VMALLOC_H */
