/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One recorder's record of one wait, from its beginning to its end. For the event
 * layer only, which owns the CPU's part of the recorder while it calls these.
 */
#ifndef LM_WAIT_H
#define LM_WAIT_H

#include <linux/ktime.h>

#include "account.h"

/* A level is how many spinning waits lie under this one on the CPU, or else this. */
#define LM_WAIT_SLEEPS LM_MAX_SPINS

/* Opens a record. One that is not @wanted only serves to follow holders. */
void lm_wait_begin(struct lm_recorder *recorder, unsigned long lock, enum lockmon_type type,
		   unsigned int level, bool wanted, struct lm_origin origin);
/* Counts a wait that has just ended, if that cannot be left for later. */
void lm_wait_settle(struct lm_recorder *recorder, struct lm_waiter *waiter, u64 *delay);

/* Safe in NMIs and inside the timekeeper, and comparable between CPUs. */
static __always_inline u64 lm_now(void)
{
	return ktime_get_mono_fast_ns();
}

/* Whether the spinlock at @lock is part of a lock that the task is waiting for. */
static __always_inline bool lm_wait_is_inner(const struct lm_recorder *recorder, unsigned long lock)
{
	const struct lm_waiter *outer;

	outer = lm_waiter_find(&recorder->waiters, lock, sizeof(struct percpu_rw_semaphore));
	return outer && in_task() && lock == outer->lock + lm_type_inner_offset(outer->key.type);
}

/* Returns true if this begin is part of a wait that the task is already in. */
static __always_inline bool lm_wait_resume(struct lm_recorder *recorder, unsigned long lock,
					   enum lockmon_type type)
{
	struct lm_waiter *waiter = lm_waiter_find(&recorder->waiters, lock, LM_RWBASE_INNER);

	/* A mutex waiter that begins again has been asleep, maybe on another CPU. */
	if (likely(!waiter))
		return unlikely(recorder->filter->cpus) && type == LOCKMON_TYPE_MUTEX &&
		       !task_is_running(current);
	if (type == LOCKMON_TYPE_MUTEX && !(waiter->flags & LM_WAITER_SPINNING)) {
		waiter->spun -= lm_now();
		waiter->flags |= LM_WAITER_SPINNING;
	}
	return true;
}

static __always_inline void lm_wait_sleep(struct lm_recorder *recorder, unsigned long lock)
{
	struct lm_waiter *waiter = lm_waiter_find(&recorder->waiters, lock, lock ? 0 : ULONG_MAX);
	u64 now;

	if (!waiter || !(waiter->flags & LM_WAITER_SPINNING))
		return;
	now = lm_now();
	waiter->spun += now;
	waiter->flags = (waiter->flags & ~LM_WAITER_SPINNING) | LM_WAITER_SLEPT;
	if (unlikely(recorder->holders))
		lm_holders_observe(recorder->holders, waiter, now);
}

/* The lock may be held, so this does the least that it can. Raises *@delay if need be. */
static __always_inline void lm_wait_end(struct lm_recorder *recorder, unsigned long lock,
					unsigned int level, int error, u64 *delay)
{
	struct lm_recorder_cpu *cpu = raw_cpu_ptr(recorder->cpu);
	struct lm_waiter *waiter;

	if (level == LM_WAIT_SLEEPS) {
		waiter = lm_waiter_find(&recorder->waiters, lock, 0);
		if (!waiter)
			return;
	} else {
		waiter = cpu->spins[level];
		if (waiter->task <= LM_WAITER_OVER)
			return;
	}
	if (unlikely(error))
		waiter->flags |= LM_WAITER_FAILED;
	WRITE_ONCE(waiter->task, LM_WAITER_OVER);
	cpu->over[cpu->nr_over++] = waiter;
	/* A reader that sees the wait ended will then find it with a fold. */
	smp_store_release(&waiter->ended, lm_now());
	if (unlikely(cpu->nr_over >= recorder->max_over))
		lm_wait_settle(recorder, waiter, delay);
}

#endif /* LM_WAIT_H */
