/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns a wait into the keys and figures of its rows. Probe context, except that readers
 * call lm_account_in_progress() in process context, on a copy. No locks.
 */
#ifndef LM_PROBE_ACCOUNT_H
#define LM_PROBE_ACCOUNT_H

#include "probe/state.h"

/* Receives the rows of a wait. Embed it in a structure that has what the function needs. */
struct lm_sink {
	/*
	 * Returns the tally of the row for @key. @wait is the length of the whole wait if that
	 * belongs in this row's histogram, and is negative otherwise.
	 */
	struct lm_tally *(*row)(struct lm_sink *sink, const struct lm_key *key, s64 wait);
};

/* Whether the capture counts @waiter, if its wait lasts until @until. */
static inline bool lm_account_wants(const struct lm_probe_state *state,
				    const struct lm_waiter *waiter, u64 until)
{
	return !(waiter->flags & LM_WAITER_HOLDER_ONLY) &&
	       until - waiter->began >= state->filter->min_wait;
}

/* Keeps a wait's length from being negative: the clock differs a little between CPUs. */
static inline u64 lm_account_until(const struct lm_waiter *waiter, u64 now)
{
	return max(now, waiter->began);
}

/*
 * Gives @sink the rows of a wait that is still in progress at @now. With holders, the caller
 * has set the @slot and @present of @workspace's split.
 */
void lm_account_in_progress(const struct lm_probe_state *state, const struct lm_waiter *waiter,
			    u64 now, struct lm_workspace *workspace, struct lm_sink *sink);

/* Counts the waits in @cpu->ended, and frees their slots. The caller owns @cpu. */
void lm_account_ended(struct lm_probe_state *state, struct lm_probe_cpu *cpu);
/* The same for the wait in @from->woken, if there is one. @from may be any CPU's. */
void lm_account_woken(struct lm_probe_state *state, struct lm_probe_cpu *cpu,
		      struct lm_probe_cpu *from);
/* Adds @time of sampled spinning to the row of @waiter, which has LM_WAITER_SAMPLED. */
void lm_account_sample(struct lm_probe_state *state, struct lm_probe_cpu *cpu,
		       const struct lm_waiter *waiter, u64 time);

#endif /* LM_PROBE_ACCOUNT_H */
