/* SPDX-License-Identifier: GPL-2.0 */
/* From a wait to the keys and figures of its rows. Safe in probes. */
#ifndef LM_PROBE_ACCOUNT_H
#define LM_PROBE_ACCOUNT_H

#include "probe/state.h"

/* Takes the rows of a wait. Embed it in what the function needs. */
struct lm_sink {
	/*
	 * Returns the tally to add to, for @key. @wait is the whole wait's length if
	 * it belongs in this row's histogram, and otherwise negative.
	 */
	struct lm_tally *(*row)(struct lm_sink *sink, const struct lm_key *key, s64 wait);
};

/* Whether @waiter, taken up to @until, is one that the capture counts. */
static inline bool lm_account_wants(const struct lm_probe_state *state,
				    const struct lm_waiter *waiter, u64 until)
{
	return !(waiter->flags & LM_WAITER_HOLDER_ONLY) &&
	       until - waiter->began >= state->filter->min_wait;
}

/* The clock may step back a little, and differs a little between CPUs. */
static inline u64 lm_account_until(const struct lm_waiter *waiter, u64 now)
{
	return max(now, waiter->began);
}

/* Gives @sink the rows of a wait that is still in progress at @now. */
void lm_account_in_progress(const struct lm_probe_state *state, const struct lm_waiter *waiter,
			   u64 now, struct lm_workspace *workspace, struct lm_sink *sink);

/* Counts and releases the waits in @cpu->ended. The caller owns @cpu. */
void lm_account_ended(struct lm_probe_state *state, struct lm_probe_cpu *cpu);

#endif /* LM_PROBE_ACCOUNT_H */
