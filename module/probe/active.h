/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The list of the running captures' probe states, to which every event is offered. Probe
 * context, which only reads these and takes no lock. control/active.c changes them.
 */
#ifndef LM_PROBE_ACTIVE_H
#define LM_PROBE_ACTIVE_H

#include <linux/rculist.h>

#include "probe/state.h"

extern struct hlist_head lm_active_states;
/* True while every capture has a filter that can reject a wait as it begins. */
extern bool lm_active_is_filtered;
/* True while some capture learns of waits for locks from the scheduler. */
extern bool lm_active_watches_locks;
/* If just one capture is running, and it can use the fast path for every wait; else NULL. */
extern struct lm_probe_state *lm_active_fast_path;

#define lm_for_each_active(state) \
	hlist_for_each_entry_rcu_notrace(state, &lm_active_states, node)

static __always_inline bool lm_active_ends_with(const struct lm_probe_state *state)
{
	return !READ_ONCE(state->node.next);
}

static __always_inline bool lm_active_wants_timelines(void)
{
	struct lm_probe_state *state;

	if (likely(!READ_ONCE(lm_timelines)))
		return false;
	lm_for_each_active(state)
		if (atomic_read(&state->reasons_for_timelines))
			return true;
	return false;
}

#endif /* LM_PROBE_ACTIVE_H */
