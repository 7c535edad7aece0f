/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Takes what the CPUs have counted. No CPU is interrupted unless it has waits that it has not
 * counted yet, and an isolated one never is. None is waited for beyond the caller's patience.
 *
 * Process context. The caller serialises, and owns the tables that it is given.
 */
#ifndef LM_CONTROL_COLLECT_H
#define LM_CONTROL_COLLECT_H

#include "probe/state.h"

/* How long to wait for other CPUs. Set @deadline, in jiffies, and leave @nap zero. */
struct lm_patience {
	unsigned long deadline;
	unsigned int nap;
};

/*
 * Has every wait that has ended counted in some CPU's table. A CPU that has not answered an
 * earlier call is taken to be stuck, and its last few waits are left for later. @asked is room
 * for a set.
 */
void lm_collect_ended(struct lm_probe_state *state, struct cpumask *asked,
		      struct lm_patience *patience);

/*
 * Gives @cpu the table @empty, and returns the one that it was filling. Any earlier tables follow
 * through ->filled. Returns NULL if the CPU was counting throughout; @empty then still belongs to
 * the caller.
 */
struct lm_table *lm_collect_table(struct lm_probe_state *state, unsigned int cpu,
				  struct lm_table *empty, struct lm_patience *patience);

/* Waits until every CPU has answered, so that @state can be freed. */
void lm_collect_finish(struct lm_probe_state *state);

#endif /* LM_CONTROL_COLLECT_H */
