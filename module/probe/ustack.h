/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Copies waiters' user registers and stacks, for the tool to unwind. The protocol calls
 * such a copy a SAMPLE.
 *
 * Probe context. The probe state owns a fixed pool of buffers, which all CPUs share
 * without locks. A buffer's @stage says whose it is: a probe claims a free one
 * atomically, and a ready one belongs to the reader.
 *
 * Some waits begin under the lock's inner spinlock, which the holder needs in order to let go. Their
 * stacks are copied by an irq_work, as soon as that is dropped. If the task is asleep by then, this
 * is tried once more when the wait ends.
 */
#ifndef LM_PROBE_USTACK_H
#define LM_PROBE_USTACK_H

#include <linux/atomic.h>
#include <linux/irq_work.h>

#include "probe/ustack_sampling.h"
#include "probe/waiter.h"

#define LM_USTACK_POOL_SIZE	256

enum lm_ustack_stage { LM_USTACK_FREE, LM_USTACK_FILLING, LM_USTACK_DEFERRED, LM_USTACK_READY };

/* @task, which is only compared, and @is_last_try are for @copier. */
struct lm_ustack {
	atomic_t stage;
	u32 size;
	const struct task_struct *task;
	bool is_last_try;
	struct irq_work copier;
	struct lockmon_sample info;
	u8 stack[LOCKMON_SAMPLE_BYTES];
};

struct lm_ustack_pool {
	struct lm_ustack_sampling sampling;
	struct lm_ustack *pool[LM_USTACK_POOL_SIZE];
	atomic_t last_id;
};

/*
 * Copies the current task's user stack. @waiter is that task's, with its ids filled in.
 * Returns the copy's id, or 0 if none was made.
 */
u32 lm_ustack_take(struct lm_ustack_pool *ustacks, struct lm_token_bucket *rate,
		   const struct lm_waiter *waiter, u64 now);

/* The wait that got the copy @id has ended. */
void lm_ustack_finish(struct lm_ustack_pool *ustacks, u32 id);

/* This is each buffer's @copier. */
void lm_ustack_copy_deferred(struct irq_work *copier);

/* Frees a buffer for the probes to use again. Any context. */
void lm_ustack_recycle(struct lm_ustack *ustack);

#endif /* LM_PROBE_USTACK_H */
