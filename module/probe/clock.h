/* SPDX-License-Identifier: GPL-2.0 */
/* CLOCK_MONOTONIC, cheaply. Probe context; no locks. Each CPU owns its struct lm_clock. */
#ifndef LM_PROBE_CLOCK_H
#define LM_PROBE_CLOCK_H

#include <linux/ktime.h>
#include <linux/percpu.h>

#include "compat/counter.h"

/* This is safe anywhere, even in an NMI or inside the timekeeper, and agrees between CPUs. */
static __always_inline u64 lm_now(void)
{
	return ktime_get_mono_fast_ns();
}

/*
 * Each wait reads the time two or three times, and with lm_now() that would be a tenth of
 * its cost. So for a millisecond after each call of lm_now(), a CPU extrapolates from its
 * own counter, if the kernel trusts that. The error is what NTP adjusts in that millisecond: some
 * tens of nanoseconds, which do not accumulate.
 */
struct lm_clock {
	u64 cycles;	/* the counter when lm_now() was called */
	u64 ns;
	u64 good_for;	/* in cycles; 0 if the counter is not to be used */
	u64 scale;	/* nanoseconds in 2^32 cycles */
	u64 offset;	/* with an unstable TSC, what to add to local_clock() */
	u64 offset_taken;
};

DECLARE_PER_CPU(struct lm_clock, lm_clock);

u64 lm_clock_reset(void);

/* Call this only between lm_probe_enter() and lm_probe_leave(). */
static __always_inline u64 lm_event_time(void)
{
	u64 cycles;

	if (!LM_HAS_COUNTER)
		return lm_now();
	cycles = lm_counter() - raw_cpu_read(lm_clock.cycles);
	if (unlikely(cycles >= raw_cpu_read(lm_clock.good_for)))
		return lm_clock_reset();
	return raw_cpu_read(lm_clock.ns) + (cycles * raw_cpu_read(lm_clock.scale) >> 32);
}

#endif /* LM_PROBE_CLOCK_H */
