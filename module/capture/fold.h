/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Moving what probes have counted into a store: once a second, when a table is
 * filling, and whenever someone is about to read. Process context.
 */
#ifndef LM_CAPTURE_FOLD_H
#define LM_CAPTURE_FOLD_H

#include <linux/mutex.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "capture/store.h"
#include "probe/state.h"

/**
 * struct lm_fold - a state, its store, and the worker between them
 * @state: the caller fills in what lm_state_init() needs
 * @unlocked: where lm_fold_lock() waits
 * @mutex: guards all below
 * @store: what readers see
 * @spares: an empty table for each node, to give in exchange for a CPU's
 * @work: the worker
 * @stopping: tells the worker to do no more
 * @throttled: whether the worker gives up detail rather than take much of a CPU
 * @spent_since: the start of the second that @spent counts
 * @spent: the worker's time in it
 * @rest_until: in jiffies; kicks wait until then. Read without the mutex.
 */
struct lm_fold {
	struct lm_probe_state state;
	wait_queue_head_t unlocked;
	struct mutex mutex;
	struct lm_store *store;
	struct lm_table **spares;
	struct delayed_work work;
	bool stopping;
	bool throttled;
	u64 spent_since;
	u64 spent;
	unsigned long rest_until;
};

int lm_fold_module_init(void);
void lm_fold_module_exit(void);

/*
 * Sizes the tables and the store, for @rows or, if that is 0, for the default
 * budget. Sets *@rows, and returns the most memory that they and @besides will take.
 */
size_t lm_fold_plan(struct lm_fold *fold, size_t besides, unsigned int *rows);
/* Allocates what was planned, and starts the worker. */
int lm_fold_init(struct lm_fold *fold, unsigned int rows);
/* Once no event can use the state. Also after lm_fold_plan() alone. */
void lm_fold_free(struct lm_fold *fold);

void lm_fold_lock(struct lm_fold *fold);
void lm_fold_unlock(struct lm_fold *fold);

/* With the lock held. The store then has every wait that ended before the call. */
void lm_fold_now(struct lm_fold *fold);

#endif /* LM_CAPTURE_FOLD_H */
