// SPDX-License-Identifier: GPL-2.0
#include "compat/regs.h"
#include "probe/naming/search.h"
#include "probe/naming/slab.h"
#include "probe/suspect.h"

/* The ticks of different CPUs are not in step. */
#define FRESH_NS (2 * TICK_NSEC)

static unsigned int index_of(unsigned long lock)
{
	return hash_long(lock, ilog2(LM_LONG_SPINS));
}

static bool is_fresh(u64 time, u64 now)
{
	return (s64)(now - time) < FRESH_NS;
}

void lm_suspect_list(struct lm_holders *holders, unsigned long lock, u64 now)
{
	struct lm_long_spin *spin = &holders->long_spins[index_of(lock)];
	struct lm_slab_object object = { .start = lock };

	if (lm_is_linear(lock))
		lm_slab_object_find(&object, lock);
	if (READ_ONCE(spin->lock) != lock)
		WRITE_ONCE(spin->suspect, 0);
	WRITE_ONCE(spin->lock, lock);
	WRITE_ONCE(spin->object, object.start);
	WRITE_ONCE(spin->spun_at, now);
}

static bool has_either(const unsigned long *words, unsigned long count,
		       const struct lm_long_spin *spin)
{
	while (count--)
		if (READ_ONCE_NOCHECK(words[count]) == spin->lock ||
		    READ_ONCE_NOCHECK(words[count]) == spin->object)
			return true;
	return false;
}

static bool has_in_hand(const struct pt_regs *regs, const struct lm_long_spin *spin)
{
	unsigned long sp = kernel_stack_pointer((struct pt_regs *)regs);
	unsigned int count;
	const unsigned long *values = lm_general_registers(regs, &count);

	return has_either(values, count, spin) ||
	       (object_is_on_stack((const void *)sp) &&
		has_either((const unsigned long *)sp, (lm_search_end(current, sp) - sp) / sizeof(long),
			   spin));
}

void lm_suspect_check(struct lm_holders *holders, const struct pt_regs *regs, u64 now)
{
	struct lm_long_spin *spin, copy;

	/* A task that can be preempted holds no spinning lock. */
	if (!current->pid || (IS_ENABLED(CONFIG_PREEMPT_COUNT) &&
			      !(preempt_count() & (PREEMPT_MASK | SOFTIRQ_MASK))))
		return;
	for (spin = holders->long_spins; spin < holders->long_spins + LM_LONG_SPINS; spin++) {
		copy = *spin;
		if (!copy.lock || !is_fresh(copy.spun_at, now) || !has_in_hand(regs, &copy))
			continue;
		WRITE_ONCE(spin->suspect, (unsigned long)current);
		WRITE_ONCE(spin->suspected_at, now);
		lm_holders_suspect(holders, copy.lock, now);
	}
}

struct task_struct *lm_suspect_of(const struct lm_holders *holders, unsigned long lock, u64 now)
{
	const struct lm_long_spin *spin = &holders->long_spins[index_of(lock)];

	if (READ_ONCE(spin->lock) != lock || !is_fresh(READ_ONCE(spin->suspected_at), now))
		return NULL;
	return lm_owner_task(READ_ONCE(spin->suspect));
}
