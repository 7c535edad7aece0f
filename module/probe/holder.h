/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Who held a lock while others waited for it.
 *
 * Most waits outlast several holders. So a lock has a ledger for as long as it has
 * waiters: a ring of the hand-overs that probes saw. When a wait ends, its time is
 * shared out along the ring, and what the ring no longer covers goes to nobody.
 *
 * All but lm_holders_alloc() are safe in probes, on any CPU, with interrupts off;
 * lm_holders_split() also without.
 */
#ifndef LM_PROBE_HOLDER_H
#define LM_PROBE_HOLDER_H

#include "probe/stack.h"
#include "probe/waiter.h"

#define LM_MAX_SHARES 24

struct lm_holders;

/* A holder, where it let go if that is known, and its part in one wait. */
struct lm_share {
	u64 time;
	u64 spin;
	u64 hold;	/* how long it held the lock, if seen whole; else 0 */
	struct lockmon_actor holder;
	unsigned int depth;
	struct lm_frame frames[LM_HOLDER_DEPTH];
};

size_t lm_holders_size(bool stacks);
/* Release with vfree(). Ids are in @ns, which must outlive the result. */
struct lm_holders *lm_holders_alloc(bool stacks, struct pid_namespace *ns);

/* Sets @waiter->ledger, given its lock and type, and notes who has the lock. */
void lm_holders_join(struct lm_holders *holders, struct lm_waiter *waiter, u64 now);
/* Notes who has the lock that @waiter has just failed to get. */
void lm_holders_observe(struct lm_holders *holders, const struct lm_waiter *waiter, u64 now);
/* Notes that @waiter, whose wait is over, now has the lock, unless it failed. */
void lm_holders_acquire(struct lm_holders *holders, const struct lm_waiter *waiter);
/* Undoes lm_holders_join(), once the wait has been shared out. */
void lm_holders_leave(struct lm_holders *holders, const struct lm_waiter *waiter);
/* Notes that the running context lets go of @lock. */
void lm_holders_release(struct lm_holders *holders, unsigned long lock, struct lm_origin origin,
			unsigned long *scratch);

/*
 * Shares out @waiter's time up to @until, of which @spun was spent spinning.
 * Returns the number of shares, which is at least 1.
 */
unsigned int lm_holders_split(const struct lm_holders *holders, const struct lm_waiter *waiter,
			      u64 until, u64 spun, struct lm_share shares[LM_MAX_SHARES]);

#endif /* LM_PROBE_HOLDER_H */
