/* SPDX-License-Identifier: GPL-2.0 */
/* A rate limit with bursts, as a token bucket of time. The caller serialises. */
#ifndef LM_RATION_H
#define LM_RATION_H

#include <linux/kernel.h>

struct lm_ration {
	u64 paid_until;
};

/* Takes @cost, unless that would run more than @burst ahead of the clock. */
static inline bool lm_ration_take(struct lm_ration *ration, u64 now, u64 cost, u64 burst)
{
	u64 until = max(ration->paid_until, now) + cost;

	if (until - now > burst)
		return false;
	ration->paid_until = until;
	return true;
}

#endif /* LM_RATION_H */
