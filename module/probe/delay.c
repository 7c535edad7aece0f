// SPDX-License-Identifier: GPL-2.0

#include <linux/atomic.h>

#include "probe/clock.h"
#include "probe/delay.h"
#include "util/token_bucket.h"

/* Delays may take a fifth of the time, however many captures ask for them. */
#define SHARE		5
#define BURST_NS	(100 * NSEC_PER_MSEC)

/* All CPUs share it, since a lock's holders take turns and their delays add up for its waiters. */
static struct lm_token_bucket budget;

/* A CPU that loses a race for the budget goes without. */
static bool take_from_budget(u64 now, u64 ns)
{
	u64 before = READ_ONCE(budget.paid_until);
	struct lm_token_bucket after = { before };

	return lm_token_bucket_take(&after, now, ns * SHARE, BURST_NS * SHARE) &&
	       cmpxchg(&budget.paid_until, before, after.paid_until) == before;
}

u64 lm_delay_due(const struct lm_delays *delays, unsigned long lock, u64 now)
{
	unsigned int i;

	for (i = 0; now < delays->deadline && i < delays->count; i++) {
		u64 ns = READ_ONCE(delays->terms[i].ns);

		if (delays->terms[i].address == lock)
			return take_from_budget(now, ns) ? ns : 0;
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
