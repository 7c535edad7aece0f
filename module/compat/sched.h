/* SPDX-License-Identifier: GPL-2.0 */
/* The states of tasks. Any context; no locks. */
#ifndef LM_COMPAT_SCHED_H
#define LM_COMPAT_SCHED_H

#include <linux/sched.h>

#include "compat/compat.h"

/* Older kernels freeze a task in TASK_UNINTERRUPTIBLE. */
#ifdef TASK_FROZEN
#define LM_TASK_FROZEN TASK_FROZEN
#else
#define LM_TASK_FROZEN 0
#endif

static __always_inline unsigned int lm_task_state(const struct task_struct *task)
{
#ifdef LM_HAVE_TASK___STATE
	return READ_ONCE(task->__state);
#else
	return READ_ONCE(task->state);
#endif
}

/* How often @task has been switched out. */
static __always_inline unsigned long lm_task_switches(const struct task_struct *task)
{
	return task->nvcsw + task->nivcsw;
}

/* Whether ps would show a task in @state as D. */
static __always_inline bool lm_state_is_blocked(unsigned int state)
{
	return state & (TASK_UNINTERRUPTIBLE | LM_TASK_FROZEN) && !(state & TASK_NOLOAD);
}

#endif /* LM_COMPAT_SCHED_H */
