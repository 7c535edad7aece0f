/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the lock for which a task is asleep. A waiter's entry in a lock's queue is on its own
 * stack, and so is the lock's address. A word there is accepted as the lock only if that
 * lock's queue leads to the entry.
 *
 * Probe context, or process context with interrupts off. The task must be the current one, or
 * be unable to run. These take no locks, and follow a word only where lm_is_safe_to_read()
 * allows.
 */
#ifndef LM_PROBE_NAMING_QUEUE_H
#define LM_PROBE_NAMING_QUEUE_H

#include <linux/sched.h>

#include "compat/queues.h"
#include "compat/stack.h"
#include "uapi/lockmon.h"

/**
 * struct lm_queued - a task's place in a lock's queue
 * @entry: the address of its entry, or 0 if it is in no queue
 * @lock: 0 if the entry is too far from both ends of the queue to tell
 */
struct lm_queued {
	unsigned long entry;
	unsigned long lock;
};

#define LM_QUEUE_MAX_BEHIND 12

/*
 * @task is in the slow path of a lock of @type, whose frames are all above @sp. The lock is found
 * if the task is first, or has at most @max_behind others behind it: see LM_QUEUE_MAX_BEHIND.
 */
struct lm_queued lm_queue_find(const struct task_struct *task, unsigned long sp,
			       enum lockmon_type type, unsigned int max_behind);
/* The same for the current task, in a probe, but faster. @site is where its slow path sleeps. */
struct lm_queued lm_queue_find_own(unsigned long sp, enum lockmon_type type, struct lm_frame site);

/* What a task that has been woken inside a slow path will find when it runs. */
enum lm_wake_outcome {
	LM_WAKE_GETS_LOCK,
	LM_WAKE_MAY_GET_LOCK,	/* it is a mutex's first waiter, which may spin for it */
	LM_WAKE_FINDS_IT_HELD,
};

/* @place is what lm_queue_find() gave as the task went to sleep, and has an entry. */
enum lm_wake_outcome lm_queue_outcome(const struct task_struct *task, struct lm_queued place,
				      enum lockmon_type type);

/* Whether the entry at @place is known, from its own links, to be the first in a mutex's queue. */
static inline bool lm_queue_leads_mutex(struct lm_queued place)
{
	return (unsigned long)READ_ONCE_NOCHECK(((struct list_head *)place.entry)->prev) ==
	       place.lock + LM_MUTEX_QUEUE.offset;
}

/* Whether the current task, which is queued for the mutex @lock, has been woken for it before. */
bool lm_queue_is_retry(unsigned long lock);

#endif /* LM_PROBE_NAMING_QUEUE_H */
