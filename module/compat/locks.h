/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The layouts of the kernel's locks, which depend on its release and on PREEMPT_RT. Any
 * context. These only read the lock that they are given, and never take it.
 */
#ifndef LM_COMPAT_LOCKS_H
#define LM_COMPAT_LOCKS_H

#include <linux/percpu-rwsem.h>
#include <linux/rtmutex.h>
#include <linux/sched/task_stack.h>

#include "compat/compat.h"
#include "compat/memory.h"

#ifndef LM_HAVE_RT_MUTEX_BASE
#define rt_mutex_base rt_mutex
#endif

/*
 * The offset of the inner spinlock, which guards a sleeping lock's list of waiters.
 * Under PREEMPT_RT a mutex starts with an rt-mutex, whose first member is that spinlock,
 * and rwsems and rwlocks start with a struct rwbase_rt, which contains an rt-mutex.
 */
#ifdef CONFIG_PREEMPT_RT
#define LM_MUTEX_INNER	0
#define LM_RWBASE_INNER	offsetof(struct rwbase_rt, rtmutex)
#define LM_RWSEM_INNER	LM_RWBASE_INNER
#else
#define LM_MUTEX_INNER	offsetof(struct mutex, wait_lock)
#define LM_RWBASE_INNER	0
#define LM_RWSEM_INNER	offsetof(struct rw_semaphore, wait_lock)
#endif

/* On older kernels, a percpu-rwsem's waiters queue for an rwsem inside it. */
#ifdef LM_HAVE_RWSEM_IN_PERCPU_RWSEM
#define LM_PCPU_RWSEM	offsetof(struct percpu_rw_semaphore, rw_sem)
#define LM_PCPU_INNER	(LM_PCPU_RWSEM + LM_RWSEM_INNER)
#else
#define LM_PCPU_RWSEM	0
#define LM_PCPU_INNER	offsetof(struct percpu_rw_semaphore, waiters.lock)
#endif

/* An older rwsem counts in another way, and has a slow path for each state that it sleeps in. */
#if defined(LM_HAVE_RWSEM_OWNER_FLAGS) || defined(CONFIG_PREEMPT_RT)
#define LM_RWSEM_IS_BIASED	false
#define LM_RWSEM_SLOW_PATH(way)	"rwsem_down_" way "_slowpath"
#else
#define LM_RWSEM_IS_BIASED	true
#define LM_RWSEM_SLOW_PATH(way)	"rwsem_down_" way "_failed"
#endif

/* Whether the spinlock at @lock is the one on which the waiters for @rwlock queue. */
static __always_inline bool lm_is_rwlock_inner(unsigned long rwlock, unsigned long lock)
{
#ifdef CONFIG_QUEUED_RWLOCKS
	return rwlock + offsetof(struct qrwlock, wait_lock) == lock;
#else
	return false;
#endif
}

/* With lockdep, mutex_lock() takes the slow path even when the mutex is free. */
static __always_inline bool lm_mutex_is_uncontended(unsigned long lock)
{
#if defined(CONFIG_DEBUG_LOCK_ALLOC) && !defined(CONFIG_PREEMPT_RT)
	return !mutex_is_locked((struct mutex *)lock);
#else
	return false;
#endif
}

/*
 * Whether the current task is first in the queue of @mutex. A waiter's queue entry is on
 * its own stack, so it is enough to see whose stack the first entry is on.
 */
static __always_inline bool lm_mutex_has_current_first(const struct mutex *mutex)
{
#if defined(CONFIG_PREEMPT_RT)
	return false;
#elif defined(LM_HAVE_MUTEX_FIRST_WAITER)
	return object_is_on_stack(READ_ONCE(mutex->first_waiter));
#else
	return object_is_on_stack(READ_ONCE(mutex->wait_list.next)) &&
	       !list_empty(&mutex->wait_list);
#endif
}

#if defined(CONFIG_RWSEM_SPIN_ON_OWNER) && !defined(CONFIG_PREEMPT_RT)
#define LM_RWSEM_OWNER		offsetof(struct rw_semaphore, owner)
#define LM_RWSEM_SPINNERS	offsetof(struct rw_semaphore, osq)
#else
#define LM_RWSEM_OWNER		0
#define LM_RWSEM_SPINNERS	0
#endif

#if defined(CONFIG_MUTEX_SPIN_ON_OWNER) && !defined(CONFIG_PREEMPT_RT)
#define LM_MUTEX_SPINNERS	offsetof(struct mutex, osq)
#else
#define LM_MUTEX_SPINNERS	0
#endif

/* These are exported functions that are linked close to private ones; see naming/function.c. */
#if defined(CONFIG_SMP) && defined(CONFIG_QUEUED_SPINLOCKS)
#define LM_NEAR_OSQ_LOCK	in_lock_functions
#ifdef CONFIG_PARAVIRT_SPINLOCKS
#define LM_NEAR_SPIN_SLOW_PATH	native_queued_spin_lock_slowpath
#else
#define LM_NEAR_SPIN_SLOW_PATH	queued_spin_lock_slowpath
#endif

/* Whether a spinlock with this @value has a first waiter, which marks the lock as pending. */
static inline bool lm_spinlock_is_pending(u32 value)
{
	return (value & ~_Q_TAIL_MASK & ~_Q_LOCKED_VAL) == _Q_PENDING_VAL &&
	       value >> _Q_TAIL_CPU_OFFSET <= nr_cpu_ids;
}

/* This leaves out a first waiter, which fires no tracepoint. */
static inline bool lm_spinlock_has_waiters(unsigned long lock)
{
	return atomic_read(&((arch_spinlock_t *)lock)->val) & _Q_TAIL_MASK;
}
#else
#define LM_NEAR_OSQ_LOCK	NULL
#define LM_NEAR_SPIN_SLOW_PATH	NULL

static inline bool lm_spinlock_is_pending(u32 value)
{
	return false;
}

static inline bool lm_spinlock_has_waiters(unsigned long lock)
{
	return false;
}
#endif

/*
 * These take a free lock by way of its slow path, as a waiter would, and leave it held. Call
 * them with preemption off. They return false if the kernel has no such slow path.
 */
static inline bool lm_spin_lock_slowly(arch_spinlock_t *lock)
{
#ifdef CONFIG_QUEUED_SPINLOCKS
	queued_spin_lock_slowpath(lock, _Q_LOCKED_VAL | _Q_PENDING_VAL);
#endif
	return IS_ENABLED(CONFIG_QUEUED_SPINLOCKS);
}

static inline bool lm_rwlock_slowly(arch_rwlock_t *lock, bool reader)
{
#ifdef CONFIG_QUEUED_RWLOCKS
	if (reader) {
		atomic_add(_QR_BIAS, &lock->cnts);
		queued_read_lock_slowpath(lock);
	} else {
		queued_write_lock_slowpath(lock);
	}
#endif
	return IS_ENABLED(CONFIG_QUEUED_RWLOCKS);
}

/* An owner field keeps flags in its low bits, which are 0 in a task's address. */
#define LM_OWNER_FLAGS		7UL
#define LM_OWNED_BY_READERS	1UL	/* only in an rwsem */
#define LM_OWNER_NOT_YET	4UL	/* a mutex has been handed to a waiter that has yet to run */

/* These return a lock's owner field, flags included, or 0 if it cannot be read. */
static inline unsigned long lm_rt_mutex_owner_word(unsigned long lock)
{
	return lm_peek_word(lock + offsetof(struct rt_mutex_base, owner));
}

#ifdef CONFIG_PREEMPT_RT
static inline unsigned long lm_mutex_owner_word(unsigned long lock)
{
	return lm_rt_mutex_owner_word(lock);
}

#define lm_mutex_owner_runs(lock)	((void)(lock), false)
#define lm_rwsem_is_read_held(lock)	((void)(lock), false)

/* Also for rwlocks. As on other kernels, bit 0 of the result means that readers hold it. */
static inline unsigned long lm_rwsem_owner_word(unsigned long lock)
{
	int readers;

	if (copy_from_kernel_nofault(&readers, &((struct rwbase_rt *)lock)->readers, sizeof(int)))
		return 0;
	/* A writer takes the rt-mutex first, but holds the lock only once the readers have left. */
	if (readers == WRITER_BIAS)
		return lm_rt_mutex_owner_word(lock + LM_RWBASE_INNER) & ~1UL;
	return !!(readers & ~READER_BIAS);
}
#else
static inline unsigned long lm_mutex_owner_word(unsigned long lock)
{
	return lm_peek_word(lock + offsetof(struct mutex, owner));
}

/* Bit 0 of the result means that readers hold it. */
static inline unsigned long lm_rwsem_owner_word(unsigned long lock)
{
	return lm_peek_word(lock + offsetof(struct rw_semaphore, owner));
}

/*
 * These two are only for a waiter's own probe, with interrupts off. They read just what the
 * waiter is about to read itself, and so need no care.
 */
static __always_inline bool lm_mutex_owner_runs(unsigned long lock)
{
	unsigned long owner = atomic_long_read(&((struct mutex *)lock)->owner) & ~LM_OWNER_FLAGS;

	return IS_ENABLED(CONFIG_MUTEX_SPIN_ON_OWNER) && owner &&
	       READ_ONCE(((const struct task_struct *)owner)->on_cpu);
}

static __always_inline bool lm_rwsem_is_read_held(unsigned long lock)
{
	return READ_ONCE(*(unsigned long *)(lock + offsetof(struct rw_semaphore, owner))) &
	       LM_OWNED_BY_READERS;
}
#endif

#endif /* LM_COMPAT_LOCKS_H */
