/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The slots in which waits are kept, from their beginning until they are counted.
 *
 * A sleeping wait may end on another CPU, so its slot is in a hash table that is keyed by
 * task. Each task has a home slot, and is displaced to another if that is taken. Spinning
 * waits use slots of the same type, in struct lm_probe_cpu.
 *
 * Probe context, with interrupts off. The probe state owns the table. All CPUs share it
 * without locks, and claim slots atomically.
 */
#ifndef LM_PROBE_WAITER_H
#define LM_PROBE_WAITER_H

#include <linux/atomic.h>
#include <linux/sched.h>

#include "util/key.h"

#define LM_WAITER_BITS	14
#define LM_WAITER_SLOTS	BIT(LM_WAITER_BITS)

/* The value of @task in a slot whose wait has ended but has not been counted. */
#define LM_WAITER_ENDED	1UL
/* The same for one that has been counted, and that the watchdog has yet to see. */
#define LM_WAITER_KEPT	2UL

#define LM_WAITER_SPINNING	0x1	/* a mutex waiter that is spinning now */
#define LM_WAITER_SLEPT		0x2
#define LM_WAITER_FAILED	0x4
#define LM_WAITER_HOLDER_ONLY	0x8	/* not counted, but followed as it may get the lock */
#define LM_WAITER_ASLEEP	0x10	/* the scheduler began it, and will end it */
#define LM_WAITER_SAMPLED	0x20	/* not a wait, but one sample of spinning */
#define LM_WAITER_QUEUED	0x40	/* with ASLEEP: its entry in the lock's queue was found */
#define LM_WAITER_BEHIND_READERS 0x80	/* as it began, in a capture of holders */
/* The lock's own hooks do not report these waits, and their probes run under other locks. */
#define LM_WAITER_INDIRECT	(LM_WAITER_ASLEEP | LM_WAITER_SAMPLED)

/**
 * struct lm_waiter - the slot that holds one wait
 * @task: the task that has claimed the slot, LM_WAITER_ENDED, LM_WAITER_KEPT or 0
 * @lock: the lock's address, or 0. It must not be dereferenced once the wait has ended.
 * @began: when the wait began; it is written last, to publish the other fields
 * @ended: when the wait ended
 * @spun: the time for which a mutex waiter has spun. While it is spinning, this is that
 *	time minus the clock, so that adding the clock brings it up to date.
 * @owner: for LM_WAITER_SAMPLED, who held the lock
 * @asleep: for LM_WAITER_ASLEEP
 * @asleep.switches: how often the task had been switched out
 * @asleep.offset: where on its stack it has its entry in the lock's queue, if it has
 *	LM_WAITER_QUEUED, and otherwise where the scheduler's frame is
 * @asleep.state: the task's state, which says which signals end the sleep
 * @displaced: a bit for each later step at which there is a waiter whose home is this slot.
 *	It belongs to the slot, and stays as waits come and go.
 * @cpu: where the wait began
 * @step: how many steps from its home this waiter is
 * @flags: LM_WAITER_*
 * @actor: who is waiting
 * @saved: values for the optional dimensions
 * @noted: the position, in its lock's ring, of the last holder that was noted for this wait
 * @key: its key, without the extra part
 *
 * A slot goes round four stages, and @task, @began and @ended tell them apart:
 *
 *	stage		@task		@began	@ended	who may write to it
 *
 *	free		0		0	any	nobody
 *	  | lm_waiter_claim(), as the wait begins
 *	claimed		the task	0	any	the task's probes
 *	  | lm_wait_begin() fills in the rest
 *	in progress	the task	set	0	the task's probes, on any CPU
 *	  | lm_wait_end() queues it on the CPU where the wait ended
 *	ended		LM_WAITER_ENDED	set	set	that CPU
 *	  | lm_account_ended() counts it, and calls lm_waiter_release()
 *	free
 *
 * The watchdog may release a long wait's slot instead; see watchdog.h.
 * A sleep that is in struct lm_woken has ended, but may go back to being in progress.
 * Readers on other CPUs may copy it while it is in progress; see lm_waiter_copy().
 */
struct lm_waiter {
	unsigned long task;
	unsigned long lock;
	u64 began;
	u64 ended;
	union {
		u64 spun;
		unsigned long owner;
		struct {
			u32 switches;
			u16 offset;
			u16 state;
		} asleep;
	};
	atomic_t displaced;
	u16 cpu;
	u8 step;
	u8 flags;
	struct lockmon_actor actor;
	struct lm_saved_dims saved;
	u32 noted;
	struct lm_key key;
};

struct lm_waiters {
	u8 *slots;
	size_t stride;
};

struct lm_waiter *lm_waiter_find_displaced(const struct lm_waiters *waiters,
					   const struct task_struct *task, unsigned long lock,
					   unsigned long span);
struct lm_waiter *lm_waiter_claim_displaced(const struct lm_waiters *waiters);
void lm_waiter_forget_displaced(const struct lm_waiters *waiters, struct lm_waiter *waiter);

static __always_inline struct lm_waiter *lm_waiter_at(const struct lm_waiters *waiters,
						      unsigned long slot)
{
	return (struct lm_waiter *)(waiters->slots + slot * waiters->stride);
}

static inline unsigned long lm_waiter_index(const struct lm_waiters *waiters,
					    const struct lm_waiter *waiter)
{
	return ((const u8 *)waiter - waiters->slots) / waiters->stride;
}

static __always_inline unsigned long lm_waiter_home_of(const struct task_struct *task)
{
	return hash_ptr(task, LM_WAITER_BITS);
}

static __always_inline unsigned long lm_waiter_home(void)
{
	return lm_waiter_home_of(current);
}

static __always_inline bool lm_waiter_is(const struct lm_waiter *waiter,
					 const struct task_struct *task, unsigned long lock,
					 unsigned long span)
{
	return READ_ONCE(waiter->task) == (unsigned long)task && lock - waiter->lock <= span;
}

/* Finds @task's wait for a lock that starts at @lock or up to @span bytes before. */
static __always_inline struct lm_waiter *lm_waiter_find_of(const struct lm_waiters *waiters,
							   const struct task_struct *task,
							   unsigned long lock, unsigned long span)
{
	struct lm_waiter *home = lm_waiter_at(waiters, lm_waiter_home_of(task));

	if (lm_waiter_is(home, task, lock, span))
		return home;
	if (likely(!atomic_read(&home->displaced)))
		return NULL;
	return lm_waiter_find_displaced(waiters, task, lock, span);
}

static __always_inline struct lm_waiter *lm_waiter_find(const struct lm_waiters *waiters,
							unsigned long lock, unsigned long span)
{
	return lm_waiter_find_of(waiters, current, lock, span);
}

/* Finds @task's wait, whatever it is for. @task is the current one, or is about to be. */
static __always_inline struct lm_waiter *lm_waiter_find_any(const struct lm_waiters *waiters,
							    const struct task_struct *task)
{
	return lm_waiter_find_of(waiters, task, 0, ULONG_MAX);
}

/* Returns false only if @task has no slot. Interrupts may be on. */
static __always_inline bool lm_waiter_may_exist_of(const struct lm_waiters *waiters,
						   const struct task_struct *task)
{
	struct lm_waiter *home = lm_waiter_at(waiters, lm_waiter_home_of(task));

	return READ_ONCE(home->task) == (unsigned long)task || atomic_read(&home->displaced);
}

static __always_inline bool lm_waiter_may_exist(const struct lm_waiters *waiters)
{
	return lm_waiter_may_exist_of(waiters, current);
}

static __always_inline bool lm_waiter_try_claim(struct lm_waiter *waiter)
{
	return !READ_ONCE(waiter->task) && !cmpxchg(&waiter->task, 0, (unsigned long)current);
}

/* Returns a slot for the current task and sets its *@index, or returns NULL if too many wait. */
static __always_inline struct lm_waiter *lm_waiter_claim(const struct lm_waiters *waiters,
							 unsigned long *index)
{
	struct lm_waiter *waiter;

	*index = lm_waiter_home();
	waiter = lm_waiter_at(waiters, *index);
	if (likely(lm_waiter_try_claim(waiter)))
		return waiter;
	waiter = lm_waiter_claim_displaced(waiters);
	*index = waiter ? lm_waiter_index(waiters, waiter) : 0;
	return waiter;
}

static __always_inline void lm_waiter_release(const struct lm_waiters *waiters,
					      struct lm_waiter *waiter)
{
	if (unlikely(waiter->step))
		lm_waiter_forget_displaced(waiters, waiter);
	WRITE_ONCE(waiter->began, 0);
	/* Pairs with lm_waiter_try_claim(): our reads come before the next wait's writes. */
	smp_store_release(&waiter->task, 0);
}

#endif /* LM_PROBE_WAITER_H */
