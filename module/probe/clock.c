// SPDX-License-Identifier: GPL-2.0
#include <linux/math64.h>
#include <linux/sched/clock.h>

#include "probe/clock.h"

/* If lm_now() takes longer than this, a hypervisor or an SMI interrupted it. */
#define MAX_READING_US 2

#define OFFSET_LASTS_NS (100 * NSEC_PER_MSEC)

DEFINE_PER_CPU(struct lm_clock, lm_clock);

/*
 * A kernel that has given up on the TSC keeps time by a device, such as the HPET, that is slow and
 * that all CPUs share. The scheduler's clock is kept in step with that, and is still cheap.
 */
static u64 time_by_scheduler(struct lm_clock *clock)
{
	u64 local = local_clock();

	if (local - clock->offset_taken >= OFFSET_LASTS_NS) {
		clock->offset = lm_now() - local;
		clock->offset_taken = local;
	}
	return local + clock->offset;
}

u64 lm_clock_reset(void)
{
	struct lm_clock *clock = raw_cpu_ptr(&lm_clock);
	unsigned int khz = lm_counter_khz();
	u64 before, took;

	clock->good_for = 0;
	if (!khz)
		return lm_tsc_is_unstable() ? time_by_scheduler(clock) : lm_now();
	before = lm_counter_ordered();
	clock->ns = lm_now();
	took = lm_counter_ordered() - before;
	if (took * USEC_PER_MSEC <= (u64)khz * MAX_READING_US) {
		clock->cycles = before + took / 2;
		clock->good_for = khz;
		clock->scale = div_u64((u64)NSEC_PER_MSEC << 32, khz);
	}
	return clock->ns;
}
