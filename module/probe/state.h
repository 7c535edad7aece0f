/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The half of a capture that probes see. All of it is allocated up front.
 *
 * Each CPU's part belongs to that CPU, with interrupts off and its event layer
 * marked busy; see probe/active.h for how anyone else gets at it.
 */
#ifndef LM_PROBE_STATE_H
#define LM_PROBE_STATE_H

#include <linux/irq_work.h>

#include "probe/delay.h"
#include "probe/filter.h"
#include "probe/holder.h"
#include "probe/table.h"
#include "probe/ustack.h"

/* A task, a softirq, an interrupt and an NMI may each spin, with room to spare. */
#define LM_MAX_SPINS	6
#define LM_MAX_ENDED	16

#define LM_FAST_PATH_DIMS	(LOCKMON_DEFAULT_DIMS & ~LOCKMON_DIM_CGROUP)

/* Room for turning one wait into rows. */
struct lm_workspace {
	struct lm_key *key;
	struct lm_share *shares;	/* only with holders */
};

/**
 * struct lm_probe_cpu - one CPU's part
 * @table: where its waits are counted
 * @next_ended: the first free entry in @ended
 * @ended_limit: when @next_ended gets here, they must be counted at once
 * @ended: waits that ended here and are yet to be counted. A wait that succeeds
 *	ends with the lock held, so counting is left to whoever next has to wait
 *	on this CPU anyway, or to the next fold.
 * @spins: records for spinning waits, by how deeply they are nested
 * @workspace: for counting
 * @sample_rate: for user stacks
 * @lost: waits, by reason. Also written by NMIs that find the CPU busy.
 * @scratch: for lm_stack_save()
 * @buffers: what the pointers above point to
 */
struct lm_probe_cpu {
	struct lm_table *table;
	struct lm_waiter **next_ended;
	struct lm_waiter **ended_limit;
	struct lm_waiter *ended[LM_MAX_ENDED];
	struct lm_waiter *spins[LM_MAX_SPINS];
	struct lm_workspace workspace;
	struct lm_token_bucket sample_rate;
	u64 lost[LOCKMON_LOST_COUNT];
	unsigned long scratch[LM_STACK_SCRATCH];
	u64 buffers[];
};

/**
 * struct lm_probe_state - what to record, and where
 * @node: on the event layer's list
 * @cpu: each CPU's part
 * @filter: owned
 * @delays: owned, or NULL
 * @holders: or NULL
 * @samples: or NULL
 * @ns: task ids are recorded as they are here; a reference is held
 * @dims: LOCKMON_DIM_*
 * @extra_words: the length of a key's extra part for @dims
 * @depth: room for frames, in a waiter and in a key
 * @fast_path: it keeps what a default capture does, LM_FAST_PATH_DIMS and maybe cgroups, and
 *	its filter is one that lm_filter_wants() decides for good
 * @waiters: sleeping waits in progress
 * @table_size: of each per-CPU table
 * @reserve: tables of the same size, for bursts
 * @kick: queued when a fold should not wait; the owner initialises it
 */
struct lm_probe_state {
	struct hlist_node node;
	struct lm_probe_cpu __percpu *cpu;
	struct lm_filter *filter;
	struct lm_delays *delays;
	struct lm_holders *holders;
	struct lm_samples *samples;
	struct pid_namespace *ns;
	u32 dims;
	unsigned int extra_words;
	unsigned int depth;
	bool fast_path;
	struct lm_waiters waiters;
	size_t table_size;
	struct lm_reserve reserve;
	struct irq_work kick;
};

/* These need @filter, @ns, @dims, @depth, @table_size and @reserve.count set. */
size_t lm_state_size(const struct lm_probe_state *state);
int lm_state_init(struct lm_probe_state *state);
/* Also for one that failed, or never started, to initialise. */
void lm_state_free(struct lm_probe_state *state);

size_t lm_workspace_size(const struct lm_probe_state *state);
void lm_workspace_init(struct lm_workspace *workspace, const struct lm_probe_state *state,
		       u64 *buffer);

static __always_inline bool lm_state_has_ended(const struct lm_probe_cpu *cpu)
{
	/* Pairs with lm_account_ended(). */
	return smp_load_acquire(&cpu->next_ended) != cpu->ended;
}

static __always_inline struct lm_waiter *lm_state_spin(const struct lm_probe_cpu *cpu,
							  unsigned int level)
{
	return *(cpu->spins + level);
}

u64 lm_state_lost(const struct lm_probe_state *state, enum lockmon_loss reason);

#endif /* LM_PROBE_STATE_H */
