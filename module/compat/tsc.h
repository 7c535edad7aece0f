/* SPDX-License-Identifier: GPL-2.0 */
/* The x86 time-stamp counter. Any context; no locks. Use it only with CONFIG_X86_TSC. */
#ifndef LM_COMPAT_TSC_H
#define LM_COMPAT_TSC_H

#include <linux/types.h>

#ifdef CONFIG_X86_TSC
#include <asm/msr.h>
#include <asm/tsc.h>

static __always_inline u64 lm_tsc(void)
{
	return rdtsc();
}

static __always_inline u64 lm_tsc_ordered(void)
{
	return rdtsc_ordered();
}

static inline bool lm_tsc_is_unstable(void)
{
	return check_tsc_unstable();
}

/* Returns the counter's rate in kHz, or 0 if it cannot be trusted to keep that rate. */
static inline unsigned int lm_tsc_khz(void)
{
	/* A guest's TSC may change its rate in a migration, unless the host promises otherwise. */
	if (lm_tsc_is_unstable() ||
	    (boot_cpu_has(X86_FEATURE_HYPERVISOR) && !boot_cpu_has(X86_FEATURE_NONSTOP_TSC)))
		return 0;
	return tsc_khz;
}
#else
static __always_inline u64 lm_tsc(void)
{
	return 0;
}
#endif

#endif /* LM_COMPAT_TSC_H */
