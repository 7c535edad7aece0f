/* SPDX-License-Identifier: GPL-2.0 */
/* The processor's own counter: x86's TSC, or arm64's virtual counter. Any context; no locks. */
#ifndef LM_COMPAT_COUNTER_H
#define LM_COMPAT_COUNTER_H

#include <linux/timex.h>

#define LM_HAS_COUNTER (IS_ENABLED(CONFIG_X86_TSC) || IS_ENABLED(CONFIG_ARM64))

static __always_inline u64 lm_counter(void)
{
#if defined(CONFIG_X86_TSC)
	return rdtsc();
#elif defined(CONFIG_ARM64)
	return read_sysreg(cntvct_el0);
#else
	return 0;
#endif
}

/* The same, once all earlier instructions have finished. */
static __always_inline u64 lm_counter_ordered(void)
{
#if defined(CONFIG_X86_TSC)
	return rdtsc_ordered();
#elif defined(CONFIG_ARM64)
	isb();
	return lm_counter();
#else
	return 0;
#endif
}

static inline bool lm_tsc_is_unstable(void)
{
#ifdef CONFIG_X86_TSC
	return check_tsc_unstable();
#else
	return false;
#endif
}

/* Returns the counter's rate in kHz, or 0 if it cannot be trusted to keep that rate. */
static inline unsigned int lm_counter_khz(void)
{
#if defined(CONFIG_X86_TSC)
	/* A guest's TSC may change its rate in a migration, unless the host promises otherwise. */
	if (lm_tsc_is_unstable() || (boot_cpu_has(X86_FEATURE_HYPERVISOR) &&
				     !boot_cpu_has(X86_FEATURE_NONSTOP_TSC)))
		return 0;
	return tsc_khz;
#elif defined(CONFIG_ARM64)
	return arch_timer_get_cntfrq() / 1000;
#else
	return 0;
#endif
}

#endif /* LM_COMPAT_COUNTER_H */
