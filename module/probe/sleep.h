/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Follows the sleeps that no lock's hook reports: all uninterruptible ones and, where there
 * are no hooks, interruptible ones that are for a lock. Such a wait begins when the task is
 * switched out, and ends when it is switched in; see also woken.h.
 *
 * Probe context, inside the scheduler: interrupts are off and a run queue is locked.
 * Most context switches are no wait, so the tests for that are inline.
 */
#ifndef LM_PROBE_SLEEP_H
#define LM_PROBE_SLEEP_H

#include "probe/active.h"

/* The current task is going to sleep in @task_state, which is uninterruptible. */
void lm_sleep_begin(struct lm_stack_start start, unsigned int task_state);
/* The same for an interruptible sleep, which is a wait only if it is for a lock. */
void lm_sleep_begin_if_locking(struct lm_stack_start start);
/* The current task is a kernel thread, and is going to sleep interruptibly. */
void lm_sleep_idle(void);
/* Ends the sleep of @task, which is about to run. */
void lm_sleep_end(const struct task_struct *task);

/* A worker is not idle while it runs a work item, which is the only place that it takes locks. */
static __always_inline bool lm_may_idle_on_semaphore(const struct task_struct *task)
{
	return (task->flags & (PF_KTHREAD | PF_WQ_WORKER)) == PF_KTHREAD;
}

/* Returns false only if no capture is following a sleep of @task. */
static __always_inline bool lm_sleep_may_end(const struct task_struct *task)
{
	struct lm_probe_state *state;

	lm_for_each_active(state) {
		const struct lm_waiter *home = lm_waiter_at(&state->waiters,
							    lm_waiter_home_of(task));

		if (unlikely(atomic_read(&home->displaced)) ||
		    (READ_ONCE(home->task) == (unsigned long)task && home->flags & LM_WAITER_ASLEEP))
			return true;
	}
	return false;
}

/* Returns false only if every capture that watches sleeps has the current task as a waiter. */
static __always_inline bool lm_sleep_may_begin(void)
{
	struct lm_probe_state *state;

	lm_for_each_active(state)
		if (state->watches_sleeps &&
		    READ_ONCE(lm_waiter_at(&state->waiters, lm_waiter_home())->task) !=
		    (unsigned long)current)
			return true;
	return false;
}

#endif /* LM_PROBE_SLEEP_H */
