// SPDX-License-Identifier: GPL-2.0
/*
 * The setting "inner": a wait for the spinlock inside a sleeping lock. The kernel
 * takes that spinlock to release a lock that has waiters, so the fixture marks the
 * lock as having some, and releases it. The kernel finds the queue empty.
 */
#include "lockfix.h"

#define RT_MUTEX_HAS_WAITERS	1UL
#define MUTEX_HAS_WAITERS	1L
#ifdef RWSEM_WAITING_BIAS
#define RWSEM_HAS_WAITERS	RWSEM_WAITING_BIAS
#else
#define RWSEM_HAS_WAITERS	2L
#endif

/* Older kernels have no struct rt_mutex_base, but the members come in the same order. */
#define RT_MUTEX_OWNER(lock) (&((struct rt_mutex_start *)(lock))->owner)

struct rt_mutex_start {
	raw_spinlock_t wait_lock;
	struct rb_root_cached waiters;
	struct task_struct *owner;
};

/* The kernel clears this mark itself. */
static void mark_rt_mutex(struct task_struct **owner)
{
	WRITE_ONCE(*owner, (struct task_struct *)((unsigned long)*owner | RT_MUTEX_HAS_WAITERS));
}

#ifdef CONFIG_PREEMPT_RT

#define MUTEX_INNER(mutex)	(&(mutex)->rtmutex.wait_lock)
#define RWSEM_INNER(rwsem)	(&(rwsem)->rwbase.rtmutex.wait_lock)

/* An rwsem's writer always takes the spinlock here. */
static void mark(const struct lock *outer, bool on)
{
	if (outer->kind == KIND_MUTEX && on)
		mark_rt_mutex(&outer->mutex->rtmutex.owner);
}

#else

#define MUTEX_INNER(mutex)	((raw_spinlock_t *)&(mutex)->wait_lock)
#define RWSEM_INNER(rwsem)	(&(rwsem)->wait_lock)

static void mark(const struct lock *outer, bool on)
{
	if (outer->kind == KIND_MUTEX)
		atomic_long_add(on ? MUTEX_HAS_WAITERS : -MUTEX_HAS_WAITERS, &outer->mutex->owner);
	else if (outer->kind == KIND_RWSEM_WRITE)
		atomic_long_add(on ? RWSEM_HAS_WAITERS : -RWSEM_HAS_WAITERS, &outer->rwsem->count);
}

#endif

int inner_find(struct lock *inner, const struct lock *outer)
{
	*inner = (struct lock){ .kind = KIND_SPINLOCK, .irqs_off = true, .offset = outer->offset };
	if (outer->kind == KIND_MUTEX)
		inner->raw = MUTEX_INNER(outer->mutex);
	else if (outer->kind == KIND_RWSEM_WRITE)
		inner->raw = RWSEM_INNER(outer->rwsem);
	else if (outer->kind == KIND_SEMAPHORE)
		inner->raw = &outer->semaphore->lock;
	else if (outer->kind == KIND_RT_MUTEX)
		inner->address = outer->address;
	return inner->address ? 0 : -EINVAL;
}

void inner_prepare(const struct lock *outer)
{
	lock_hold(outer);
	if (outer->kind == KIND_RT_MUTEX)
		mark_rt_mutex(RT_MUTEX_OWNER(outer->rt_mutex));
	mark(outer, true);
}

void inner_finish(const struct lock *outer)
{
	mark(outer, false);
}
