/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How sleeping locks keep their queues of waiters, and how they show who may have the lock.
 * Any context. These only read the lock that they are given, and never take it.
 */
#ifndef LM_COMPAT_QUEUES_H
#define LM_COMPAT_QUEUES_H

#include <linux/semaphore.h>

#include "compat/locks.h"

/**
 * struct lm_queue_layout - where a lock has its queue
 * @offset: in the lock
 * @has_head: there is a list head at @offset. Otherwise there is a pointer to the first
 *	entry, and the entries form a ring by themselves.
 */
struct lm_queue_layout {
	u16 offset;
	bool has_head;
};

#define LM_QUEUE(type, member, has_head) \
	((struct lm_queue_layout){ offsetof(struct type, member), has_head })
#define LM_NO_QUEUE		((struct lm_queue_layout){})

#ifdef LM_HAVE_RWSEM_IN_PERCPU_RWSEM
#define LM_PCPU_QUEUE		LM_QUEUE(percpu_rw_semaphore, rw_sem.wait_list, true)
#else
#define LM_PCPU_QUEUE		LM_QUEUE(percpu_rw_semaphore, waiters.head, true)
#endif

#if defined(CONFIG_PREEMPT_RT)
#define LM_MUTEX_QUEUE		LM_NO_QUEUE
#elif defined(LM_HAVE_MUTEX_FIRST_WAITER)
#define LM_MUTEX_QUEUE		LM_QUEUE(mutex, first_waiter, false)
#else
#define LM_MUTEX_QUEUE		LM_QUEUE(mutex, wait_list, true)
#endif

#if defined(CONFIG_PREEMPT_RT)
#define LM_RWSEM_QUEUE		LM_NO_QUEUE
#elif defined(LM_HAVE_RWSEM_FIRST_WAITER)
#define LM_RWSEM_QUEUE		LM_QUEUE(rw_semaphore, first_waiter, false)
#else
#define LM_RWSEM_QUEUE		LM_QUEUE(rw_semaphore, wait_list, true)
#endif

#ifdef LM_HAVE_SEMAPHORE_FIRST_WAITER
#define LM_SEMAPHORE_QUEUE	LM_QUEUE(semaphore, first_waiter, false)
#else
#define LM_SEMAPHORE_QUEUE	LM_QUEUE(semaphore, wait_list, true)
#endif

/* The rest is private to the kernel. */

/* How the queue entry of a mutex, an rwsem or a semaphore begins. */
struct lm_lock_waiter {
	struct list_head list;
	struct task_struct *task;	/* an rwsem clears this as it lets a reader in */
	bool up;			/* only for a semaphore: the waiter has it */
};

#define LM_MUTEX_HAS_WAITERS	0x1UL	/* in its owner */
#define LM_MUTEX_HANDOFF	0x2UL	/* the first waiter woke, and found it taken */
#define LM_RT_MUTEX_HAS_WAITERS	0x1UL	/* in its owner */
#define LM_RWSEM_HAS_WAITERS	0x2UL	/* in its count */
#define LM_RWSEM_HANDOFF	0x4UL
#define LM_RWSEM_UNUSED_BITS	(~0x3fffff07UL)

/*
 * An rwsem's count is its first word. If it is biased, its lower half counts the holders, and its
 * upper half is lowered by one for each writer that has or is trying for it, and by one for a queue.
 */
static inline bool lm_rwsem_is_held(unsigned long lock)
{
	unsigned long count = lm_peek_word(lock);

	return LM_RWSEM_IS_BIASED ? (u32)count : count & ~(LM_RWSEM_HAS_WAITERS | LM_RWSEM_HANDOFF);
}

static inline bool lm_may_be_rwsem_count(unsigned long word)
{
	if (LM_RWSEM_IS_BIASED)
		return (u32)word <= PID_MAX_LIMIT && -upper_32_bits(word) <= nr_cpu_ids + 2;
	return !(word & LM_RWSEM_UNUSED_BITS);
}

static inline bool lm_rwsem_may_have_waiters(unsigned long count)
{
	return LM_RWSEM_IS_BIASED ? (long)count < 0 : count & LM_RWSEM_HAS_WAITERS;
}

/* Returns the address of @task's entry in an rt-mutex's queue, or 0. */
static __always_inline unsigned long lm_rt_mutex_entry(const struct task_struct *task)
{
#ifdef CONFIG_RT_MUTEXES
	return (__force unsigned long)READ_ONCE(task->pi_blocked_on);
#else
	return 0;
#endif
}

#endif /* LM_COMPAT_QUEUES_H */
