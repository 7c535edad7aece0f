// SPDX-License-Identifier: GPL-2.0
#include "control/waiter.h"
#include "util/memory.h"

size_t lm_waiter_size(unsigned int depth)
{
	return ALIGN(offsetof(struct lm_waiter, key) + lm_key_max_size(0, depth), 64);
}

int lm_waiters_init(struct lm_waiters *waiters, unsigned int depth)
{
	waiters->stride = lm_waiter_size(depth);
	waiters->slots = lm_alloc_large(LM_WAITER_SLOTS * waiters->stride);
	return waiters->slots ? 0 : -ENOMEM;
}

void lm_waiters_free(struct lm_waiters *waiters)
{
	vfree(waiters->slots);
}

bool lm_waiter_in_progress(const struct lm_waiter *waiter, u64 began)
{
	/*
	 * When the slot is reused, @began changes before @ended is cleared, so read
	 * @ended first.
	 */
	return !smp_load_acquire(&waiter->ended) && READ_ONCE(waiter->began) == began;
}

bool lm_waiter_copy(struct lm_waiter *copy, const struct lm_waiter *waiter, size_t size)
{
	/* Pairs with lm_wait_begin(). */
	u64 began = smp_load_acquire(&waiter->began);

	if (!began)
		return false;
	memcpy((u8 *)copy, (const u8 *)waiter, size);
	/* The copy is valid only if the slot still holds the same wait afterwards. */
	smp_rmb();
	copy->ended = smp_load_acquire(&waiter->ended); /* as in lm_waiter_in_progress() */
	return READ_ONCE(waiter->began) == began;
}
