/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The part of a capture that probes use. Probe context.
 *
 * The capture owns it, and control/state.c allocates all of it before it is attached. Its
 * settings do not change after that, unless source/attach.c has to replace a source. Each
 * CPU's part belongs to that CPU, between lm_probe_enter() and lm_probe_leave(), and needs no
 * lock; only its @parked and @woken.waiter may be taken by another, atomically.
 */
#ifndef LM_PROBE_STATE_H
#define LM_PROBE_STATE_H

#include <linux/irq_work.h>
#include <linux/smp.h>

#include "probe/cpu_state.h"
#include "probe/delay.h"
#include "probe/filter.h"
#include "probe/share.h"
#include "probe/stack.h"
#include "probe/suspect.h"
#include "probe/table.h"
#include "probe/ustack.h"
#include "probe/watchdog.h"

#define LM_MAX_ENDED	16

#define LM_FAST_PATH_DIMS	(LOCKMON_DEFAULT_DIMS & ~LOCKMON_DIM_CGROUP)

/* Room for turning one wait into rows. */
struct lm_workspace {
	struct lm_key *key;
	struct lm_split *split;	/* only with holders */
};

/**
 * struct lm_woken - a sleep that may not be over
 * @waiter: its slot, or NULL if there is none
 * @task: its task, which is only compared
 * @evidence: for a lock, whether the task found it held. Otherwise a checksum of its stack.
 * @ran: the processor time that the task had used when it woke
 * @sleeps: how often it had slept by then
 * @links: what the checksum leaves out
 */
struct lm_woken {
	struct lm_waiter *waiter;
	const struct task_struct *task;
	unsigned long evidence;
	u64 ran;
	unsigned long sleeps;
	const unsigned long *links;
};

/**
 * struct lm_probe_cpu - one CPU's part of a probe state
 * @parked: this CPU's table, or NULL while the CPU is counting in it. So the fold can exchange it
 *	for an empty one without disturbing the CPU, even one that is stuck.
 * @table: that table, for as long as the CPU is counting
 * @next_ended: the first free entry in @ended
 * @ended_limit: once @next_ended has reached this, the end of a wait needs more work
 * @ended_full: once it has reached this, those waits must be counted at once
 * @ended: waits that have ended here and are not yet counted. A wait usually ends with the
 *	lock held, so counting is left to the next task that has to wait on this CPU anyway,
 *	or to the next read.
 * @woken: a sleep that has ended here, but that goes on if its task sleeps again for the same
 *	thing. It is counted once another takes its place, or by the next read.
 * @id: the CPU's number
 * @is_isolated: it must not be interrupted, so it counts each wait as that ends
 * @is_asked: @call has been sent, and is not answered yet
 * @call: asks the CPU to count @ended
 * @state: for @call
 * @spins: slots for spinning waits, one for each level of nesting
 * @long_spin: see watchdog.h
 * @workspace: used while a wait is counted
 * @ustack_rate: limits how often user stacks are copied
 * @lost: waits that could not be counted, by reason. An NMI that finds the CPU busy also
 *	writes this.
 * @frames: room for a stack, until it is known how much of it to keep
 * @scratch: for lm_stack_save()
 * @buffers: the memory for @spins, @long_spin and @workspace
 */
struct lm_probe_cpu {
	struct lm_table *parked;
	struct lm_table *table;
	struct lm_waiter **next_ended;
	struct lm_waiter **ended_limit;
	struct lm_waiter **ended_full;
	struct lm_waiter *ended[LM_MAX_ENDED];
	struct lm_woken woken;
	unsigned int id;
	bool is_isolated;
	bool is_asked;
	call_single_data_t call;
	struct lm_probe_state *state;
	struct lm_waiter *spins[LM_MAX_SPINS];
	struct lm_waiter *long_spin;
	struct lm_workspace workspace;
	struct lm_token_bucket ustack_rate;
	u64 lost[LOCKMON_LOST_COUNT];
	struct lm_frame frames[LM_MAX_FRAMES];
	unsigned long scratch[LM_STACK_SCRATCH];
	u64 buffers[];
};

/**
 * struct lm_probe_state - which waits a capture counts, and where
 * @node: in lm_active_states
 * @cpu: each CPU's part
 * @filter: which waits to count
 * @delays: delays to inject, or NULL
 * @holders: NULL unless the capture keeps holders
 * @ustacks: NULL unless the capture keeps user stacks
 * @ns: the namespace whose task ids are recorded; the state holds a reference to it
 * @dims: LOCKMON_DIM_*
 * @depth: how many frames a waiter and a key have room for
 * @lock_depth: how many frames to save when a lock's own hook reports the wait
 * @types_by: the lock types whose waits it takes from each origin; no type has two
 * @watches_sleeps: whether the scheduler's events concern this capture
 * @sampled_types: the lock types whose spinning it takes from the timer tick
 * @fast_path: whether LM_WAIT_FAST_PATH may be used. It may if the capture keeps
 *	LM_FAST_PATH_DIMS, with or without cgroups, does not filter by class or CPU, and takes
 *	all waits for sleeping locks from the tracepoints.
 * @reasons_for_timelines: how many open waits want to know what their holders do, plus one if
 *	that must be known from before a wait begins
 * @waiters: slots for sleeping waits
 * @table_size: the size of each table, in bytes
 * @reserve: spare tables, for bursts
 * @no_table: stands in for the table of a CPU that was offline. It is never folded.
 * @fold_request: a probe queues this to ask for a fold soon; it belongs to the fold
 * @watchdog: finds stalls
 * @suspects: guesses who holds spinning locks
 * @has_rows: the CPUs whose tables are not empty
 * @wants_fold: those of them whose tables are filling up
 */
struct lm_probe_state {
	struct hlist_node node;
	struct lm_probe_cpu __percpu *cpu;
	struct lm_filter *filter;
	struct lm_delays *delays;
	struct lm_holders *holders;
	struct lm_ustack_pool *ustacks;
	struct pid_namespace *ns;
	u32 dims;
	unsigned int depth;
	unsigned int lock_depth;
	u32 types_by[LM_ORIGINS];
	bool watches_sleeps;
	u32 sampled_types;
	bool fast_path;
	struct lm_waiters waiters;
	size_t table_size;
	struct lm_reserve reserve;
	struct lm_table *no_table;
	struct irq_work *fold_request;
	struct lm_watchdog watchdog;
	atomic_t reasons_for_timelines ____cacheline_aligned;
	struct lm_suspects suspects;
	struct cpumask has_rows ____cacheline_aligned;
	struct cpumask wants_fold;
};

static __always_inline bool lm_probe_state_takes(const struct lm_probe_state *state,
						 enum lockmon_type type, enum lm_origin origin)
{
	return lm_types_have(READ_ONCE(*(state->types_by + origin)), type);
}

static __always_inline bool lm_probe_state_has_ended(const struct lm_probe_cpu *cpu)
{
	/* Pairs with lm_account_ended(). */
	return smp_load_acquire(&cpu->next_ended) != cpu->ended;
}

static __always_inline struct lm_waiter *lm_probe_state_spin(const struct lm_probe_cpu *cpu,
							     unsigned int level)
{
	return *(cpu->spins + level);
}

#endif /* LM_PROBE_STATE_H */
