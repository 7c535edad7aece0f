/* SPDX-License-Identifier: GPL-2.0 */
/* Where each architecture keeps the state of a task that is not running. Any context; no locks. */
#ifndef LM_COMPAT_SWITCHED_H
#define LM_COMPAT_SWITCHED_H

#include <linux/sched/task_stack.h>

#include "compat/stack.h"

#if defined(CONFIG_X86_64)
#include <asm/switch_to.h>

/* Returns the lowest address on @task's stack that is in use. */
static inline unsigned long lm_switched_sp(const struct task_struct *task)
{
	return READ_ONCE(task->thread.sp);
}

/* Starts a stack in __schedule(). With frame pointers, @bp is that function's frame record. */
static inline struct lm_stack_start lm_switched_start(const struct task_struct *task)
{
	const struct inactive_task_frame *frame = (struct inactive_task_frame *)lm_switched_sp(task);

	return (struct lm_stack_start){ &frame->ret_addr, READ_ONCE_NOCHECK(frame->bp) };
}

static inline unsigned long lm_switched_record(const struct task_struct *task)
{
	return lm_switched_start(task).bp;
}
#elif defined(CONFIG_ARM64)
static inline unsigned long lm_switched_sp(const struct task_struct *task)
{
	return thread_saved_sp(task);
}

static inline struct lm_stack_start lm_switched_start(const struct task_struct *task)
{
	return (struct lm_stack_start){ lm_return_address(thread_saved_pc(task)) };
}

static inline unsigned long lm_switched_record(const struct task_struct *task)
{
	return thread_saved_fp(task);
}
#else
static inline unsigned long lm_switched_sp(const struct task_struct *task)
{
	return (unsigned long)task_stack_page(task) + THREAD_SIZE;
}

static inline struct lm_stack_start lm_switched_start(const struct task_struct *task)
{
	return (struct lm_stack_start){};
}

static inline unsigned long lm_switched_record(const struct task_struct *task)
{
	return 0;
}
#endif

#endif /* LM_COMPAT_SWITCHED_H */
