/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Looks at another task, which may wake or exit at any moment. Process context, with the RCU
 * read lock held. The caller also holds a reference to the unwinder's cache.
 *
 * A task needs its pi_lock both to be woken and to die. So while that lock is held, a sleeping
 * task stays where it is, and no task's stack is freed. The lock is only ever tried.
 */
#ifndef LM_SCAN_TASK_H
#define LM_SCAN_TASK_H

#include "compat/sched.h"
#include "probe/profile.h"
#include "probe/stopwatch.h"

/* The lock is held for a moment at a time, unless its CPU is stuck. */
#define LM_PIN_TRIES 1000

/* These two are inline so that sparse can follow the lock through their callers. */
static inline void lm_task_unpin(struct task_struct *task, unsigned long flags)
{
	lm_stopwatch_stop(LM_STRETCH_SCAN);
	raw_spin_unlock_irqrestore(&task->pi_lock, flags);
}

/* Turns interrupts off, and returns true, if @task is alive and off its CPU. Then unpin it. */
static inline bool lm_task_pin(struct task_struct *task, unsigned long *flags)
{
	unsigned int tries = 0;

	while (!raw_spin_trylock_irqsave(&task->pi_lock, *flags)) {
		if (++tries == LM_PIN_TRIES)
			return false;
		cpu_relax();
	}
	lm_stopwatch_start();
	/* This pairs with the scheduler's release, so that the stack is seen as it was left. */
	if (!(lm_task_state(task) & (TASK_DEAD | TASK_NEW)) && !smp_load_acquire(&task->on_cpu))
		return true;
	lm_task_unpin(task, *flags);
	return false;
}

/* Whether @task is asleep, and has not run since it had been switched out @switches times. */
bool lm_task_still_sleeps(const struct task_struct *task, unsigned long switches);

/* Finds @task's state and, unless it is running, its stack. */
void lm_task_activity(struct task_struct *task, struct lm_activity *activity);

#endif /* LM_SCAN_TASK_H */
