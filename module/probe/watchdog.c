// SPDX-License-Identifier: GPL-2.0
#include "probe/clock.h"
#include "probe/owner.h"
#include "probe/watchdog.h"
#include "util/locktype.h"

noinline void lm_watchdog_arm(struct lm_watchdog *watchdog, unsigned long mark)
{
	/* This is also a barrier, so the worker sees the mark or this sees it disarmed. */
	test_and_set_bit(mark, watchdog->used);
	/* A CPU that is going offline might never run the irq_work. */
	if (READ_ONCE(watchdog->armed) || !cpu_online(raw_smp_processor_id()) ||
	    xchg(&watchdog->armed, true))
		return;
	WRITE_ONCE(watchdog->overdue, lm_event_time() + watchdog->threshold + LM_WATCHDOG_GRACE_NS);
	irq_work_queue(watchdog->request);
}

static bool is_awaited(const struct lm_watchdog *watchdog, const struct lm_waiter *waiter)
{
	return lm_watchdog_is_long(watchdog, waiter) && waiter->ended > READ_ONCE(watchdog->checked);
}

static void replace(struct lm_waiter *long_spin, const struct lm_waiter *with, u64 began, u64 ended)
{
	size_t start = offsetofend(struct lm_waiter, ended);

	WRITE_ONCE(long_spin->began, 0);
	/* Pairs with lm_waiter_copy(), as does the release. */
	smp_wmb();
	long_spin->task = (unsigned long)current;
	long_spin->lock = with->lock;
	long_spin->ended = ended;
	memcpy((u8 *)long_spin + start, (const u8 *)with + start,
	       offsetof(struct lm_waiter, key) + lm_key_size(&with->key) - start);
	smp_store_release(&long_spin->began, began); /* see above */
}

/* The worker has already counted a wait that it saw past the threshold. */
static void miss(struct lm_watchdog *watchdog, const struct lm_waiter *waiter)
{
	/* Only the worker could tell what a sleep was for. Most are too short to be stalls. */
	if (waiter->key.type == LOCKMON_TYPE_BLOCKED_MISC &&
	    waiter->ended - waiter->began < LOCKMON_BLOCKED_STALL_NS)
		return;
	if (waiter->began + watchdog->threshold > READ_ONCE(watchdog->checked))
		atomic_inc(&watchdog->missed);
}

bool lm_watchdog_keep(struct lm_watchdog *watchdog, struct lm_waiter *waiter,
		      struct lm_waiter *long_spin)
{
	if (!is_awaited(watchdog, waiter))
		return false;
	if (lm_type_spins(waiter->key.type)) {
		bool is_taken = is_awaited(watchdog, long_spin);
		bool is_longer = waiter->ended - waiter->began > long_spin->ended - long_spin->began;

		if (is_taken)
			miss(watchdog, is_longer ? long_spin : waiter);
		if (!is_taken || is_longer)
			replace(long_spin, waiter, waiter->began, waiter->ended);
		return false;
	}
	if (atomic_read(&watchdog->kept) >= LM_WATCHDOG_MAX_KEPT) {
		miss(watchdog, waiter);
		return false;
	}
	atomic_inc(&watchdog->kept);
	/* The worker must not release the slot while this CPU still reads it. */
	smp_store_release(&waiter->task, LM_WAITER_KEPT);
	return true;
}

/*
 * Samples cannot tell one long wait from many short ones. They are taken for one while every
 * tick finds the task spinning for the same lock, behind the same owner.
 */
void lm_watchdog_sample(struct lm_watchdog *watchdog, const struct lm_waiter *sample,
			struct lm_waiter *long_spin, bool continues, u64 now)
{
	unsigned long owner = sample->lock ? lm_owner_read(sample->lock, sample->key.type) : 0;

	if (continues && long_spin->flags & LM_WAITER_SAMPLED &&
	    long_spin->task == (unsigned long)current && long_spin->key.type == sample->key.type &&
	    long_spin->lock == sample->lock && long_spin->owner == owner) {
		WRITE_ONCE(long_spin->ended, now);
		lm_watchdog_mark_cpu(watchdog);
	} else if (!is_awaited(watchdog, long_spin)) {
		replace(long_spin, sample, now - TICK_NSEC / 2, now);
		long_spin->owner = owner;
	}
}
