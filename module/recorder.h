/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The half of a capture that probes see. All of it is allocated up front.
 *
 * Each CPU's part belongs to that CPU, with interrupts off and its event layer
 * marked busy; see roster.h for how anyone else gets at it.
 */
#ifndef LM_RECORDER_H
#define LM_RECORDER_H

#include <linux/irq_work.h>

#include "delay.h"
#include "filter.h"
#include "holder.h"
#include "sample.h"
#include "table.h"

/* A task, a softirq, an interrupt and an NMI may each spin, with room to spare. */
#define LM_MAX_SPINS	6
#define LM_MAX_OVER	16

#define LM_PLAIN_DIMS	(LOCKMON_DIM_LOCK | LOCKMON_DIM_STACK)

/* Room for turning one wait into rows. */
struct lm_workspace {
	struct lm_key *key;
	struct lm_share *shares;	/* only with holders */
};

/**
 * struct lm_recorder_cpu - one CPU's part
 * @table: where its waits are counted
 * @next_over: the first free entry in @over
 * @over_limit: when @next_over gets here, they must be counted at once
 * @over: waits that ended here and are yet to be counted. A wait that succeeds
 *	ends with the lock held, so counting is left to whoever next has to wait
 *	on this CPU anyway, or to the next fold.
 * @spins: records for spinning waits, by how deeply they are nested
 * @workspace: for counting
 * @sample_rate: for user stacks
 * @lost: waits, by reason. Also written by NMIs that find the CPU busy.
 * @scratch: for lm_stack_save()
 * @buffers: what the pointers above point to
 */
struct lm_recorder_cpu {
	struct lm_table *table;
	struct lm_waiter **next_over;
	struct lm_waiter **over_limit;
	struct lm_waiter *over[LM_MAX_OVER];
	struct lm_waiter *spins[LM_MAX_SPINS];
	struct lm_workspace workspace;
	struct lm_ration sample_rate;
	u64 lost[LOCKMON_LOST_COUNT];
	unsigned long scratch[LM_STACK_SCRATCH];
	u64 buffers[];
};

/**
 * struct lm_recorder - what to record, and where
 * @node: on the event layer's list
 * @cpu: each CPU's part
 * @filter: owned
 * @delays: owned, or NULL
 * @holders: or NULL
 * @samples: or NULL
 * @ns: task ids are recorded as they are here; a reference is held
 * @dims: LOCKMON_DIM_*
 * @depth: room for frames, in a waiter and in a key
 * @plain: it keeps what a default capture does, LM_PLAIN_DIMS and maybe cgroups, and
 *	its filter is one that lm_filter_wants() decides for good
 * @waiters: sleeping waits in progress
 * @table_size: of each per-CPU table
 * @reserve: tables of the same size, for bursts
 * @kick: queued when a fold should not wait; the owner initialises it
 */
struct lm_recorder {
	struct hlist_node node;
	struct lm_recorder_cpu __percpu *cpu;
	struct lm_filter *filter;
	struct lm_delays *delays;
	struct lm_holders *holders;
	struct lm_samples *samples;
	struct pid_namespace *ns;
	u32 dims;
	unsigned int depth;
	bool plain;
	struct lm_waiters waiters;
	size_t table_size;
	struct lm_reserve reserve;
	struct irq_work kick;
};

/* These need @filter, @ns, @dims, @depth, @table_size and @reserve.count set. */
size_t lm_recorder_size(const struct lm_recorder *recorder);
int lm_recorder_init(struct lm_recorder *recorder);
/* Also for one that failed, or never started, to initialise. */
void lm_recorder_free(struct lm_recorder *recorder);

size_t lm_workspace_size(const struct lm_recorder *recorder);
void lm_workspace_init(struct lm_workspace *workspace, const struct lm_recorder *recorder,
		       u64 *buffer);

static __always_inline bool lm_recorder_has_over(const struct lm_recorder_cpu *cpu)
{
	/* Pairs with lm_account_over(). */
	return smp_load_acquire(&cpu->next_over) != cpu->over;
}

static __always_inline struct lm_waiter *lm_recorder_spin(const struct lm_recorder_cpu *cpu,
							  unsigned int level)
{
	return *(cpu->spins + level);
}

u64 lm_recorder_lost(const struct lm_recorder *recorder, enum lockmon_loss reason);

#endif /* LM_RECORDER_H */
