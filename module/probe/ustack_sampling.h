/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Chooses the waits whose user stacks are copied. Each has a chance of 1 in 2^shift, which is
 * the same on all CPUs. The shift rises when a CPU reaches its rate limit or the pool fills,
 * and falls with time. A copy carries its shift, so that the tool can thin the copies that had
 * a better chance than others.
 *
 * Probe context. The pool owns the state, which has no lock: a race only changes the shift
 * sooner or later than it would have. The rate limit is the calling CPU's own.
 */
#ifndef LM_PROBE_USTACK_SAMPLING_H
#define LM_PROBE_USTACK_SAMPLING_H

#include <linux/atomic.h>
#include <linux/hash.h>
#include <linux/time64.h>

#include "util/token_bucket.h"

/* Each CPU may make 500 copies a second, in bursts of up to 128. */
#define LM_USTACK_INTERVAL_NS	(2 * NSEC_PER_MSEC)
#define LM_USTACK_BURST_NS	(128 * LM_USTACK_INTERVAL_NS)
/* The shift falls by one in this time, which is about a second. */
#define LM_USTACK_DECAY_NS	BIT_ULL(30)
#define LM_USTACK_MAX_SHIFT	24

/* Every wait reads this, and few write it. */
struct lm_ustack_sampling {
	u64 until;	/* when every wait will be chosen again */
	u64 credit;	/* added to the time that each CPU's rate limit sees */
	bool pool_is_full;
};

static inline unsigned int lm_ustack_shift(const struct lm_ustack_sampling *sampling, u64 now)
{
	u64 left = max_t(s64, READ_ONCE(sampling->until) - now, 0);

	return min_t(u64, DIV_ROUND_UP(left, LM_USTACK_DECAY_NS), LM_USTACK_MAX_SHIFT);
}

/* Taking every nth wait instead would miss the others of a loop that has n of them. */
static inline u64 lm_ustack_random(u64 now, u64 serial)
{
	u64 bits = (serial * GOLDEN_RATIO_64) ^ now;

	bits = (bits ^ (bits >> 32)) * GOLDEN_RATIO_64;
	return (bits ^ (bits >> 32)) * GOLDEN_RATIO_64;
}

/*
 * The other CPUs may be near their limits too, and each would halve the chance again. So this
 * gives them all half a burst. Of CPUs that saw the same @credit, only one acts.
 */
static inline void lm_ustack_halve_chance(struct lm_ustack_sampling *sampling, unsigned int shift,
					  u64 credit, u64 now)
{
	if (shift < LM_USTACK_MAX_SHIFT &&
	    cmpxchg(&sampling->credit, credit, credit + LM_USTACK_BURST_NS / 2) == credit)
		WRITE_ONCE(sampling->until, now + (shift + 1) * LM_USTACK_DECAY_NS);
}

/* Returns the shift if the wait that begins @now is chosen, or -1. @serial counts this CPU's. */
static inline int lm_ustack_choose(struct lm_ustack_sampling *sampling,
				   struct lm_token_bucket *rate, u64 now, u64 serial)
{
	unsigned int shift = lm_ustack_shift(sampling, now);
	u64 credit = READ_ONCE(sampling->credit);

	if (shift && lm_ustack_random(now, serial) >> (64 - shift))
		return -1;
	if (lm_token_bucket_take(rate, now + credit, LM_USTACK_INTERVAL_NS, LM_USTACK_BURST_NS))
		return shift;
	lm_ustack_halve_chance(sampling, shift, credit, now);
	return -1;
}

/*
 * Call this for each chosen wait. It acts only once each time the pool fills, or a reader that
 * paused would be left with almost no chance.
 */
static inline void lm_ustack_note_pool(struct lm_ustack_sampling *sampling, bool is_full,
				       unsigned int shift, u64 now)
{
	if (READ_ONCE(sampling->pool_is_full) == is_full)
		return;
	WRITE_ONCE(sampling->pool_is_full, is_full);
	if (is_full)
		lm_ustack_halve_chance(sampling, shift, READ_ONCE(sampling->credit), now);
}

#endif /* LM_PROBE_USTACK_SAMPLING_H */
