// SPDX-License-Identifier: GPL-2.0
#include <linux/cache.h>

#include "probe/waiter.h"
#include "util/memory.h"

#define MAX_STEPS 32

size_t lm_waiter_size(unsigned int depth)
{
	return ALIGN(offsetof(struct lm_waiter, key) + lm_key_max_size(0, depth), 64);
}

int lm_waiters_init(struct lm_waiters *waiters, unsigned int depth, bool notes_use)
{
	if (!notes_use)
		bitmap_fill(waiters->used, LM_WAITER_SLOTS);
	waiters->stride = lm_waiter_size(depth);
	waiters->slots = lm_alloc_large(LM_WAITER_SLOTS * waiters->stride);
	return waiters->slots ? 0 : -ENOMEM;
}

void lm_waiters_free(struct lm_waiters *waiters)
{
	vfree(waiters->slots);
}

/* Steps grow, since neighbouring homes would otherwise crowd into long runs. */
static unsigned long distance(unsigned int step)
{
	return step * (step + 1) / 2;
}

static struct lm_waiter *slot_at(const struct lm_waiters *waiters, unsigned long slot)
{
	return lm_waiter_at(waiters, slot % LM_WAITER_SLOTS);
}

void lm_waiter_note_use(struct lm_waiters *waiters, const struct lm_waiter *waiter)
{
	unsigned long slot = (lm_waiter_home() + distance(waiter->step)) % LM_WAITER_SLOTS;

	if (!test_bit(slot, waiters->used))
		set_bit(slot, waiters->used);
}

struct lm_waiter *lm_waiter_find_displaced(const struct lm_waiters *waiters, unsigned long lock,
					   unsigned long span)
{
	unsigned long home = lm_waiter_home();
	u32 steps = atomic_read(&slot_at(waiters, home)->displaced);

	for (; steps; steps &= steps - 1) {
		struct lm_waiter *waiter = slot_at(waiters, home + distance(__ffs(steps)));

		if (lm_waiter_is_mine(waiter, lock, span))
			return waiter;
	}
	return NULL;
}

struct lm_waiter *lm_waiter_claim_displaced(const struct lm_waiters *waiters)
{
	unsigned long home = lm_waiter_home();
	unsigned int step;

	for (step = 1; step < MAX_STEPS; step++) {
		struct lm_waiter *waiter = slot_at(waiters, home + distance(step));

		if (lm_waiter_try_claim(waiter)) {
			waiter->step = step;
			atomic_or(BIT(step), &slot_at(waiters, home)->displaced);
			return waiter;
		}
	}
	return NULL;
}

void lm_waiter_forget_displaced(const struct lm_waiters *waiters, struct lm_waiter *waiter)
{
	unsigned long slot = ((u8 *)waiter - waiters->slots) / waiters->stride;

	atomic_andnot(BIT(waiter->step),
		      &slot_at(waiters, slot - distance(waiter->step))->displaced);
	waiter->step = 0;
}

bool lm_waiter_goes_on(const struct lm_waiter *waiter, u64 began)
{
	/* A reused record clears @ended only after @began has changed. */
	return !smp_load_acquire(&waiter->ended) && READ_ONCE(waiter->began) == began;
}

bool lm_waiter_copy(struct lm_waiter *copy, const struct lm_waiter *waiter, size_t size)
{
	/* Pairs with the store that publishes the record. */
	u64 began = smp_load_acquire(&waiter->began);

	if (!began)
		return false;
	memcpy((u8 *)copy, (const u8 *)waiter, size);
	/* The copy is good only if the same wait is there after it. */
	smp_rmb();
	return lm_waiter_goes_on(waiter, began);
}
