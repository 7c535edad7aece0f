/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Waits in progress.
 *
 * A sleeping waiter may end on another CPU, so its record is in a table that is
 * found by task. Each task has a home slot, and no other CPU writes to that
 * unless two waiting tasks share it. All but lm_waiters_init(), _free() and
 * lm_waiter_copy() are for probes, with interrupts off.
 */
#ifndef LM_PROBE_WAITER_H
#define LM_PROBE_WAITER_H

#include <linux/atomic.h>
#include <linux/sched.h>

#include "compat/compat.h"
#include "util/key.h"

/* Without tracepoints, half of the memory goes to the kretprobes' own records. */
#ifdef LM_HAVE_CONTENTION_TRACEPOINTS
#define LM_WAITER_BITS	14
#else
#define LM_WAITER_BITS	13
#endif
#define LM_WAITER_SLOTS	BIT(LM_WAITER_BITS)

/* In @task: the wait is over, and the record is yet to be counted. */
#define LM_WAITER_ENDED	1UL

#define LM_WAITER_SPINNING	0x1	/* a mutex waiter, at this moment */
#define LM_WAITER_SLEPT		0x2
#define LM_WAITER_FAILED	0x4
#define LM_WAITER_HOLDER_ONLY		0x8	/* filtered out, but it may become a holder */

/**
 * struct lm_waiter - one wait
 * @task: who has claimed the slot, or 0
 * @lock: its address, which nothing may dereference once the wait is over
 * @began: set last, to publish the record; 0 in a free one
 * @ended: 0 until then
 * @spun: a mutex waiter's time spent spinning, less the present spell's starting moment
 * @displaced: belongs to the slot, not the wait: a bit for each later step at
 *	which there is a waiter whose home is here
 * @cpu: where it began
 * @step: how far along its search this waiter is from home
 * @flags: LM_WAITER_*
 * @actor: who waits
 * @saved: for the optional dimensions
 * @ledger: the lock's holder ledger, or 0
 * @key: with no extra part
 */
struct lm_waiter {
	unsigned long task;
	unsigned long lock;
	u64 began;
	u64 ended;
	u64 spun;
	atomic_t displaced;
	u16 cpu;
	u8 step;
	u8 flags;
	struct lockmon_actor actor;
	struct lm_saved_dims saved;
	u32 ledger;
	struct lm_key key;
};

struct lm_waiters {
	u8 *slots;
	size_t stride;
	/* Slots that may have been used: all, unless claims go to lm_waiter_note_use(). */
	DECLARE_BITMAP(used, LM_WAITER_SLOTS);
};

size_t lm_waiter_size(unsigned int depth);
int lm_waiters_init(struct lm_waiters *waiters, unsigned int depth, bool notes_use);
void lm_waiters_free(struct lm_waiters *waiters);

/* From any CPU: copies @size bytes of @waiter, if it is waiting. */
bool lm_waiter_copy(struct lm_waiter *copy, const struct lm_waiter *waiter, size_t size);
/* From any CPU: whether the wait that began at @began goes on. */
bool lm_waiter_goes_on(const struct lm_waiter *waiter, u64 began);

/* For the current task's record, before it is published. */
void lm_waiter_note_use(struct lm_waiters *waiters, const struct lm_waiter *waiter);

struct lm_waiter *lm_waiter_find_displaced(const struct lm_waiters *waiters, unsigned long lock,
					   unsigned long span);
struct lm_waiter *lm_waiter_claim_displaced(const struct lm_waiters *waiters);
void lm_waiter_forget_displaced(const struct lm_waiters *waiters, struct lm_waiter *waiter);

static __always_inline struct lm_waiter *lm_waiter_at(const struct lm_waiters *waiters,
						      unsigned long slot)
{
	return (struct lm_waiter *)(waiters->slots + slot * waiters->stride);
}

static __always_inline unsigned long lm_waiter_home(void)
{
	return hash_ptr(current, LM_WAITER_BITS);
}

static __always_inline bool lm_waiter_is_mine(const struct lm_waiter *waiter, unsigned long lock,
					      unsigned long span)
{
	return READ_ONCE(waiter->task) == (unsigned long)current && lock - waiter->lock <= span;
}

/* The current task's wait for a lock at, or up to @span bytes before, @lock. */
static __always_inline struct lm_waiter *lm_waiter_find(const struct lm_waiters *waiters,
							unsigned long lock, unsigned long span)
{
	struct lm_waiter *home = lm_waiter_at(waiters, lm_waiter_home());

	if (lm_waiter_is_mine(home, lock, span))
		return home;
	if (likely(!atomic_read(&home->displaced)))
		return NULL;
	return lm_waiter_find_displaced(waiters, lock, span);
}

/* False only if the current task has no record. Interrupts may be on. */
static __always_inline bool lm_waiter_may_exist(const struct lm_waiters *waiters)
{
	struct lm_waiter *home = lm_waiter_at(waiters, lm_waiter_home());

	return READ_ONCE(home->task) == (unsigned long)current || atomic_read(&home->displaced);
}

static __always_inline bool lm_waiter_try_claim(struct lm_waiter *waiter)
{
	return !READ_ONCE(waiter->task) && !cmpxchg(&waiter->task, 0, (unsigned long)current);
}

/* A record for the current task, or NULL if too many are waiting. */
static __always_inline struct lm_waiter *lm_waiter_claim(const struct lm_waiters *waiters)
{
	struct lm_waiter *home = lm_waiter_at(waiters, lm_waiter_home());

	return likely(lm_waiter_try_claim(home)) ? home : lm_waiter_claim_displaced(waiters);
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
