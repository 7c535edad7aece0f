/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Divides a wait's time among the holders that holder.h has noted. Time that nothing covers
 * goes to an unknown holder. Probe context, or process context; it only reads the rings.
 */
#ifndef LM_PROBE_SHARE_H
#define LM_PROBE_SHARE_H

#include "probe/holder.h"

#define LM_MAX_SHARES 24

/* One holder's part of one wait, while it was doing one thing. */
struct lm_share {
	u64 time;
	u64 spin;
	u64 hold;	/* the length of its hold, if both ends were seen; else 0 */
	struct lm_holder holder;
	struct lm_activity activity;	/* only with LM_PROFILE_DIMS */
};

/**
 * struct lm_split - a wait to divide, and room for doing so. The caller owns it.
 * @waiter: the wait, or a copy of it
 * @slot: the wait's own slot
 * @until: when it ended, or the present
 * @spun: how much of it was spent spinning
 * @present: for a wait in progress, a release at @until by whoever holds the lock; or NULL
 * @count: how many @shares there are
 * @left: the time up to this is not divided yet
 * @sleep_left: a mutex waiter is taken to spin first and sleep last
 * @copies: of entries in the ring
 * @shares: the result
 */
struct lm_split {
	const struct lm_waiter *waiter;
	const struct lm_waiter *slot;
	u64 until;
	u64 spun;
	const struct lm_handover *present;
	unsigned int count;
	u64 left;
	u64 sleep_left;
	struct lm_handover copies[2];
	struct lm_share shares[LM_MAX_SHARES];
};

/* Fills in at least one share, given the first five members of @split. */
void lm_holders_split(const struct lm_holders *holders, struct lm_split *split);

#endif /* LM_PROBE_SHARE_H */
