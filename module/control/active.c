// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/smp.h>
#include <linux/tracepoint.h>

#include "control/active.h"
#include "probe/cpu_state.h"

void lm_active_reset(void)
{
	unsigned int cpu;

	/* The previous probes may have been detached in the middle of a wait. */
	for_each_possible_cpu(cpu)
		per_cpu(lm_cpu_state, cpu) = (struct lm_cpu_state){};
}

void lm_active_update(void)
{
	struct lm_probe_state *state, *fast_path = NULL;
	bool filtered = true, watches_locks = false;

	hlist_for_each_entry(state, &lm_active_states, node) {
		bool rejects = lm_filter_rejects_early(state->filter);

		filtered &= rejects && !state->holders;
		watches_locks |= !!state->types_by[LM_BY_SCHEDULER];
		if (state->fast_path && !rejects && hlist_is_singular_node(&state->node,
									   &lm_active_states))
			fast_path = state;
	}
	WRITE_ONCE(lm_active_is_filtered, filtered);
	WRITE_ONCE(lm_active_watches_locks, watches_locks);
	/* Release, so that a probe that sees the pointer also sees the state initialised. */
	smp_store_release(&lm_active_fast_path, fast_path);
}

void lm_active_add(struct lm_probe_state *state)
{
	hlist_add_head_rcu(&state->node, &lm_active_states);
	lm_active_update();
}

void lm_active_remove(struct lm_probe_state *state)
{
	hlist_del_rcu(&state->node);
	lm_active_update();
	/*
	 * The tracepoint handlers look at the list before they turn interrupts off, so
	 * wait for those first. Everything else runs with interrupts off, and is over
	 * once each CPU has answered an IPI.
	 */
	tracepoint_synchronize_unregister();
	cpus_read_lock();
	kick_all_cpus_sync();
	cpus_read_unlock();
}
