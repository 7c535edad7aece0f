/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fold empties the CPUs' tables into a capture's store. It takes every table that has rows
 * once a second and before each read, and a single CPU's when that is filling up.
 *
 * Process context, except that @request runs in an interrupt. The capture owns its fold, and
 * the fold owns the store.
 */
#ifndef LM_CAPTURE_FOLD_H
#define LM_CAPTURE_FOLD_H

#include <linux/workqueue.h>

#include "capture/quiet_mutex.h"
#include "capture/store.h"
#include "probe/state.h"

/**
 * struct lm_fold - a store, and the worker that fills it
 * @state: whose tables are emptied; the capture owns it
 * @request: queued by a probe that wants a fold soon
 * @throttled: whether the worker rests, and so loses detail, rather than use much CPU time
 * @mutex: guards the fields below it, and everything in @store
 * @store: what readers see
 * @spares: an empty table for each NUMA node, to exchange for a CPU's
 * @has_table: the CPUs that have a table of their own
 * @nr_tables: counts those tables and @spares. It may be read without the mutex.
 * @todo: room for a set of CPUs
 * @due: when all tables are next to be emptied, in jiffies
 * @work: the worker
 * @stopping: tells the worker to do nothing more
 * @spent_since: when the second that @spent covers began
 * @spent: the worker's running time in that second
 * @rest_until: requests are ignored until this time, in jiffies. It is read without the mutex.
 */
struct lm_fold {
	struct lm_probe_state *state;
	struct irq_work request;
	bool throttled;
	struct lm_quiet_mutex mutex;
	struct lm_store *store;
	struct lm_table **spares;
	struct cpumask has_table;
	unsigned int nr_tables;
	struct cpumask todo;
	unsigned long due;
	struct delayed_work work;
	bool stopping;
	u64 spent_since;
	u64 spent;
	unsigned long rest_until;
};

/* Returns an unbound workqueue, which exists once a fold has been initialised. */
struct workqueue_struct *lm_fold_queue(void);
void lm_fold_module_exit(void);

/*
 * Allocates the CPUs' tables and a store, and starts the worker. @fold is zeroed and @state
 * initialised. The caller serialises all calls.
 */
int lm_fold_init(struct lm_fold *fold, struct lm_probe_state *state, struct lm_store_limits limits,
		 bool throttled);
/* Call this once no probe uses the state, even if lm_fold_init() failed or was never called. */
void lm_fold_free(struct lm_fold *fold);

/*
 * Hold the mutex. Afterwards, the store has every wait that ended before the call, except the last
 * few on a CPU that is stuck.
 */
void lm_fold_now(struct lm_fold *fold);

#endif /* LM_CAPTURE_FOLD_H */
