// SPDX-License-Identifier: GPL-2.0
#include <linux/math64.h>

#include "probe/clock.h"

/* A true reading that takes longer than this was interrupted, by a hypervisor or an SMI. */
#define MAX_READING_US 2

DEFINE_PER_CPU(struct lm_clock, lm_clock);

static bool tsc_is_trusted(void)
{
	/* A guest's TSC may change its rate in a migration, unless the host vouches for it. */
	return tsc_khz && !check_tsc_unstable() &&
	       (!boot_cpu_has(X86_FEATURE_HYPERVISOR) || boot_cpu_has(X86_FEATURE_NONSTOP_TSC));
}

u64 lm_clock_reset(void)
{
	struct lm_clock *clock = raw_cpu_ptr(&lm_clock);
	u64 before, took;

	clock->good_for = 0;
	if (!tsc_is_trusted())
		return lm_now();
	before = rdtsc_ordered();
	clock->ns = lm_now();
	took = rdtsc_ordered() - before;
	if (took * USEC_PER_MSEC <= (u64)tsc_khz * MAX_READING_US) {
		clock->cycles = before + took / 2;
		clock->good_for = tsc_khz;
		clock->scale = div_u64((u64)NSEC_PER_MSEC << 32, tsc_khz);
	}
	return clock->ns;
}
