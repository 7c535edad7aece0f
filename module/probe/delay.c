// SPDX-License-Identifier: GPL-2.0
#include <linux/percpu.h>

#include "probe/clock.h"
#include "probe/delay.h"
#include "util/token_bucket.h"

/* Delays may take a fifth of a CPU's time, however many captures ask for them. */
#define SHARE		5
#define BURST_NS	(100 * NSEC_PER_MSEC)

static DEFINE_PER_CPU(struct lm_token_bucket, budget);

u64 lm_delay_due(const struct lm_delays *delays, unsigned long lock, u64 now)
{
	unsigned int i;

	for (i = 0; now < delays->deadline && i < delays->count; i++) {
		u64 ns = delays->terms[i].ns;

		if (delays->terms[i].address == lock)
			return lm_token_bucket_take(this_cpu_ptr(&budget), now, ns * SHARE,
						    BURST_NS * SHARE) ? ns : 0;
	}
	return 0;
}

void lm_delay_serve(u64 ns)
{
	u64 until = lm_now() + ns, turns;

	/* Each turn takes over a nanosecond, so the count ends the loop only if the clock stops. */
	for (turns = 0; turns < ns && lm_now() < until; turns++)
		cpu_relax();
}
