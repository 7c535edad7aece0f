/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What lockmon requires of a kernel, and the LM_HAVE_* macros that say what else it has.
 * Those come from trial compilation, or from Kbuild when they follow from the
 * configuration. Nothing compares version numbers, because vendors backport.
 *
 * Only the headers in this folder may test such things with #if; other code uses
 * IS_ENABLED() and __is_defined(). These headers keep no state and take no locks, and are
 * safe in any context unless a comment says otherwise.
 */
#ifndef LM_COMPAT_COMPAT_H
#define LM_COMPAT_COMPAT_H

#include "compat/backports.h"
#include "compat/features.tried.h"

#if !defined(CONFIG_64BIT) || !defined(CONFIG_SMP) || !defined(CONFIG_NET) || \
	!defined(CONFIG_TRACEPOINTS) || !defined(CONFIG_KALLSYMS) || !defined(CONFIG_STACKTRACE)
#error "lockmon needs a 64-bit kernel with SMP, NET, TRACEPOINTS, KALLSYMS and STACKTRACE"
#endif

#endif /* LM_COMPAT_COMPAT_H */
