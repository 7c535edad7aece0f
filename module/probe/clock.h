/* SPDX-License-Identifier: GPL-2.0 */
/* CLOCK_MONOTONIC, for probes. */
#ifndef LM_PROBE_CLOCK_H
#define LM_PROBE_CLOCK_H

#include <linux/ktime.h>
#include <linux/percpu.h>

/* Any context: safe in NMIs and inside the timekeeper, and comparable between CPUs. */
static __always_inline u64 lm_now(void)
{
	return ktime_get_mono_fast_ns();
}

#ifdef CONFIG_X86_TSC
#include <asm/msr.h>
#include <asm/tsc.h>

/*
 * A wait reads the clock two or three times, and that would be a tenth of its cost.
 * So for a millisecond after each true reading, a CPU goes by its TSC, if the kernel
 * trusts that. The error is the rate at which the clock is being steered, over that
 * millisecond: some tens of nanoseconds, which never add up.
 */
struct lm_clock {
	u64 cycles;	/* at the true reading */
	u64 ns;
	u64 good_for;	/* in cycles; 0 if the TSC is not to be used */
	u64 scale;	/* nanoseconds in 2^32 cycles */
};

DECLARE_PER_CPU(struct lm_clock, lm_clock);

u64 lm_clock_reset(void);

/* For events only, which have the CPU to themselves. */
static __always_inline u64 lm_event_time(void)
{
	u64 cycles = rdtsc() - raw_cpu_read(lm_clock.cycles);

	if (unlikely(cycles >= raw_cpu_read(lm_clock.good_for)))
		return lm_clock_reset();
	return raw_cpu_read(lm_clock.ns) + (cycles * raw_cpu_read(lm_clock.scale) >> 32);
}
#else
static __always_inline u64 lm_event_time(void)
{
	return lm_now();
}
#endif

#endif /* LM_PROBE_CLOCK_H */
