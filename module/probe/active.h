/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The states that events go to, and how a CPU's part of them is guarded.
 *
 * Events run with interrupts off and the CPU marked busy. So only an NMI can break
 * in, and it backs off; and an IPI can never land in the middle of one, which is
 * how tables change hands and states leave, with no barrier in any probe.
 */
#ifndef LM_PROBE_ACTIVE_H
#define LM_PROBE_ACTIVE_H

#include <linux/rculist.h>

#include "probe/state.h"

/* Process context, serialised by the caller. Start comes before any probe is attached. */
int lm_active_start(void);
void lm_active_stop(void);
/* Call whenever code comes or goes, serialised with the two above. */
void lm_active_forget_code(void);
void lm_active_add(struct lm_probe_state *state);
/* No event uses @state once this returns. */
void lm_active_remove(struct lm_probe_state *state);

/*
 * Process context. Counts the waits that have ended on @cpu and exchanges its tables
 * for @empty. Returns NULL, having disturbed nothing, if it has nothing to give.
 */
struct lm_table *lm_active_take_table(struct lm_probe_state *state, unsigned int cpu,
				      struct lm_table *empty);

/* The rest are for events. */

struct lm_spin {
	unsigned long lock;
	enum lockmon_type type;
};

/*
 * Spinning waits nest strictly, so each CPU keeps a stack of them, whether or not
 * any capture wants them. An end does not say what type of lock it is for, and a
 * semaphore has the same address as its inner spinlock: this tells them apart.
 */
struct lm_cpu_state {
	bool busy;
	unsigned int nr_spins;
	u64 delay;		/* to serve once this event is over */
	struct lm_spin top;	/* no lock, if the stack is empty */
	struct lm_spin under[LM_MAX_SPINS];
};

DECLARE_PER_CPU_ALIGNED(struct lm_cpu_state, lm_cpu_state);
extern struct hlist_head lm_active_states;
/* Whether every state has a filter that can turn a wait away at once. */
extern bool lm_active_is_filtered;
/* The only state, if it is plain and wants every wait; else NULL. */
extern struct lm_probe_state *lm_active_fast_path;

#define lm_for_each_active(state) \
	hlist_for_each_entry_rcu_notrace(state, &lm_active_states, node)

static __always_inline bool lm_active_ends_with(const struct lm_probe_state *state)
{
	return !READ_ONCE(state->node.next);
}

/* Call lm_leave() only if this succeeds. Lockdep must know of it: the unwinder uses RCU. */
static __always_inline bool lm_enter(unsigned long *flags)
{
	local_irq_save(*flags);
	if (unlikely(raw_cpu_read(lm_cpu_state.busy))) {
		local_irq_restore(*flags);
		return false;
	}
	raw_cpu_write(lm_cpu_state.busy, true);
	barrier();
	return true;
}

static __always_inline void lm_leave(unsigned long flags)
{
	barrier();
	raw_cpu_write(lm_cpu_state.busy, false);
	local_irq_restore(flags);
}

#endif /* LM_PROBE_ACTIVE_H */
