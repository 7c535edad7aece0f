// SPDX-License-Identifier: GPL-2.0
#include "probe/waiter.h"

#define MAX_STEPS 32

/* Steps get longer, or waiters from neighbouring homes would crowd into long runs. */
static unsigned long distance(unsigned int step)
{
	return step * (step + 1) / 2;
}

static struct lm_waiter *slot_at(const struct lm_waiters *waiters, unsigned long slot)
{
	return lm_waiter_at(waiters, slot % LM_WAITER_SLOTS);
}

struct lm_waiter *lm_waiter_find_displaced(const struct lm_waiters *waiters,
					   const struct task_struct *task, unsigned long lock,
					   unsigned long span)
{
	unsigned long home = lm_waiter_home_of(task);
	u32 steps = atomic_read(&slot_at(waiters, home)->displaced);

	for (; steps; steps &= steps - 1) {
		struct lm_waiter *waiter = slot_at(waiters, home + distance(__ffs(steps)));

		if (lm_waiter_is(waiter, task, lock, span))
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
