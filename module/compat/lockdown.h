/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whether the kernel is locked down, and how far. Process context, as the kernel may log the
 * question. Vendors' older kernels have only one level, which hides kernel memory as well.
 */
#ifndef LM_COMPAT_LOCKDOWN_H
#define LM_COMPAT_LOCKDOWN_H

#include <linux/kernel.h>
#include <linux/security.h>

#include "compat/compat.h"

/* Whether even root may not change how the kernel runs. */
static inline bool lm_lockdown_forbids_changes(void)
{
#if defined(LM_HAVE_LOCKDOWN_REASONS)
	return security_locked_down(LOCKDOWN_MODULE_PARAMETERS);
#elif defined(LM_HAVE_LOCKDOWN_SWITCH)
	return __kernel_is_locked_down(NULL, false);
#else
	return false;
#endif
}

/* Whether even root may not read the kernel's memory. */
static inline bool lm_lockdown_forbids_reads(void)
{
#ifdef LM_HAVE_LOCKDOWN_REASONS
	return security_locked_down(LOCKDOWN_KCORE);
#else
	return lm_lockdown_forbids_changes();
#endif
}

#endif /* LM_COMPAT_LOCKDOWN_H */
