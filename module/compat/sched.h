/* SPDX-License-Identifier: GPL-2.0 */
/* What tasks are doing. Any context; no locks. */
#ifndef LM_COMPAT_SCHED_H
#define LM_COMPAT_SCHED_H

#include <linux/kthread.h>
#include <linux/sched.h>
#include <linux/sched/clock.h>

#include "compat/memory.h"
#include "uapi/lockmon.h"

/* Older kernels freeze a task in TASK_UNINTERRUPTIBLE. */
#ifdef TASK_FROZEN
#define LM_TASK_FROZEN TASK_FROZEN
#else
#define LM_TASK_FROZEN 0
#endif

/* Under PREEMPT_RT, a task sleeps in this state for a spinlock_t or an rwlock_t. */
#ifdef TASK_RTLOCK_WAIT
#define LM_TASK_RTLOCK_WAIT TASK_RTLOCK_WAIT
#else
#define LM_TASK_RTLOCK_WAIT 0
#endif

static __always_inline unsigned int lm_task_state(const struct task_struct *task)
{
#ifdef LM_HAVE_TASK___STATE
	return READ_ONCE(task->__state);
#else
	return READ_ONCE(task->state);
#endif
}

/* This is only for a @dummy that the scheduler does not know. */
static inline void lm_task_pretend_asleep(struct task_struct *dummy)
{
#ifdef LM_HAVE_TASK___STATE
	dummy->__state = TASK_UNINTERRUPTIBLE;
#else
	dummy->state = TASK_UNINTERRUPTIBLE;
#endif
}

/* How often @task has been switched out. */
static __always_inline unsigned long lm_task_switches(const struct task_struct *task)
{
	return task->nvcsw + task->nivcsw;
}

/* Whether a task in @state is asleep uninterruptibly, and is not idle. */
static __always_inline bool lm_state_is_blocked(unsigned int state)
{
	return state & (TASK_UNINTERRUPTIBLE | LM_TASK_FROZEN) && !(state & TASK_NOLOAD);
}

/* Whether ps would show a task in @state as D. */
static inline bool lm_state_shows_as_blocked(unsigned int state)
{
	return lm_state_is_blocked(state) || state & LM_TASK_RTLOCK_WAIT;
}

/* A task that was preempted on its way to sleep has a sleeper's state, but is still queued. */
static inline bool lm_task_is_asleep(const struct task_struct *task)
{
	unsigned int state = lm_task_state(task);

	if (state == TASK_RUNNING || state == TASK_WAKING)
		return false;
#ifdef LM_HAVE_DELAYED_DEQUEUE
	if (READ_ONCE(task->se.sched_delayed))
		return true;
#endif
	return !READ_ONCE(task->on_rq);
}

/* Whether a runnable @task is kept off the CPU by the limit of a cgroup that it is in. */
static inline bool lm_task_is_throttled(const struct task_struct *task)
{
#if defined(LM_HAVE_TASK_THROTTLED)
	return READ_ONCE(task->throttled);
#elif defined(CONFIG_CFS_BANDWIDTH)
	const struct sched_entity *entity = &task->se;
	unsigned int level;

	/* Throttling takes a group off its parent's queue, and leaves its tasks on its own. */
	for (level = 0; level < 16 && entity && READ_ONCE(entity->on_rq); level++)
		entity = READ_ONCE(entity->parent);
	return level && entity && !READ_ONCE(entity->on_rq);
#else
	return false;
#endif
}

/* What a @task that is not on a CPU is doing, if its state is @state. Hold off RCU. */
static inline enum lockmon_state lm_task_off_cpu_state(const struct task_struct *task,
						       unsigned int state)
{
	if (state == TASK_RUNNING || state == TASK_WAKING)
		return lm_task_is_throttled(task) ? LOCKMON_STATE_THROTTLED : LOCKMON_STATE_RUNNABLE;
	return lm_state_shows_as_blocked(state) ? LOCKMON_STATE_BLOCKED : LOCKMON_STATE_SLEEPING;
}

/* Guesses how a @task that has been woken was sleeping. */
static inline enum lockmon_state lm_task_last_sleep_state(const struct task_struct *task)
{
	return task->sched_contributes_to_load ? LOCKMON_STATE_BLOCKED : LOCKMON_STATE_SLEEPING;
}

#ifdef CONFIG_SCHED_INFO
/* For how long @task, which is about to run, has been ready to. 0 if that is not known. */
static inline u64 lm_task_ready_for(const struct task_struct *task)
{
	u64 since = task->sched_info.last_queued, now = local_clock();

	return since && since < now ? now - since : 0;
}

/* Returns a time for which the sleeping @task has certainly not run, which may be 0. */
static inline u64 lm_task_idle_for(const struct task_struct *task)
{
	u64 ran = task->se.sum_exec_runtime - task->se.prev_sum_exec_runtime;
	/* Its running time leaves out interrupts and stolen time, so allow for those. */
	u64 until = task->sched_info.last_arrival + 2 * ran + TICK_NSEC, now = local_clock();

	return task->sched_info.last_arrival && until < now ? now - until : 0;
}
#else
static inline u64 lm_task_ready_for(const struct task_struct *task)
{
	return 0;
}

static inline u64 lm_task_idle_for(const struct task_struct *task)
{
	u64 until = task->se.exec_start + TICK_NSEC, now = local_clock();

	/* With these, the clock of exec_start falls behind. */
	if (IS_ENABLED(CONFIG_IRQ_TIME_ACCOUNTING) || IS_ENABLED(CONFIG_PARAVIRT_TIME_ACCOUNTING))
		return 0;
	return task->se.exec_start && until < now ? now - until : 0;
}
#endif

/* kthread_data() was exported when kthread_func() came. Until then, it read the third word here. */
static inline const void *lm_kthread_data(const struct task_struct *task)
{
#ifdef LM_HAVE_KTHREAD_FUNC
	return kthread_data((struct task_struct *)task);
#else
	return (const void *)lm_peek_word((__force unsigned long)task->set_child_tid + 2 * sizeof(long));
#endif
}

/* The end of the kernel's private struct worker, which is all that stays the same. */
struct lm_worker_tail {
	struct task_struct *task;
	struct worker_pool *pool;
	struct list_head node;
	unsigned long last_active;
	unsigned int flags;
	int id;
	/* Older kernels have a flag, which is 0 or 1, before the name of the workqueue. */
	char description[sizeof(int) + LOCKMON_WORKQUEUE_LEN];
};

/* Copies the name of the workqueue that the kworker @task last worked for. Hold off RCU. */
static inline void lm_task_workqueue(const struct task_struct *task, char *name)
{
	unsigned long words[24], *word = words;
	const struct lm_worker_tail *tail;
	const char *text;
	unsigned int i;

	if (copy_from_kernel_nofault(words, lm_kthread_data(task), sizeof(words)))
		return;
	while (*word != (unsigned long)task)
		if ((u8 *)(++word) + sizeof(*tail) > (u8 *)words + sizeof(words))
			return;
	tail = (const struct lm_worker_tail *)word;
	text = tail->description + (*(const u32 *)tail->description <= 1 ? sizeof(int) : 0);
	for (i = 0; i < LOCKMON_WORKQUEUE_LEN - 1 && text[i] >= ' ' && text[i] <= '~'; i++)
		name[i] = text[i];
}

#endif /* LM_COMPAT_SCHED_H */
