// SPDX-License-Identifier: GPL-2.0
#include "compat/regs.h"
#include "probe/naming/search.h"
#include "probe/naming/slab.h"
#include "probe/stack.h"
#include "probe/suspect.h"

/* The ticks of different CPUs are not in step. */
#define FRESH_NS (2 * TICK_NSEC)
/* Shorter spinning is not worth a stack. */
#define SIGHTED_AFTER_NS (4 * TICK_NSEC)

static unsigned int own_preempt_count __read_mostly;

static unsigned int index_of(unsigned long lock)
{
	return hash_long(lock, ilog2(LM_SUSPECT_LOCKS));
}

static bool is_fresh(u64 time, u64 now)
{
	return (s64)(now - time) < FRESH_NS;
}

void lm_suspect_list(struct lm_suspects *suspects, unsigned long lock, u64 now)
{
	struct lm_spun_lock *spin = &suspects->locks[index_of(lock)];
	struct lm_slab_object object = { .start = lock };

	if (lm_is_linear(lock))
		lm_slab_object_find(&object, lock);
	if (READ_ONCE(spin->lock) != lock || !is_fresh(READ_ONCE(spin->spun_at), now)) {
		WRITE_ONCE(spin->suspect, 0);
		WRITE_ONCE(spin->since, now);
	}
	WRITE_ONCE(spin->lock, lock);
	WRITE_ONCE(spin->object, object.start);
	WRITE_ONCE(spin->spun_at, now);
	WRITE_ONCE(suspects->spun_at, now);
}

static bool has_either(const unsigned long *words, unsigned long count, unsigned long lock,
		       unsigned long object)
{
	while (count--)
		if (READ_ONCE_NOCHECK(words[count]) == lock || READ_ONCE_NOCHECK(words[count]) == object)
			return true;
	return false;
}

static bool has_in_hand(const struct pt_regs *regs, unsigned long lock, unsigned long object)
{
	unsigned long sp = kernel_stack_pointer((struct pt_regs *)regs);
	unsigned int count;
	const unsigned long *values = lm_general_registers(regs, &count);

	return has_either(values, count, lock, object) ||
	       (object_is_on_stack((const void *)sp) &&
		has_either((const unsigned long *)sp, (lm_search_end(current, sp) - sp) / sizeof(long),
			   lock, object));
}

void lm_suspect_calibrate(void)
{
	if (READ_ONCE(own_preempt_count) != (preempt_count() & PREEMPT_MASK))
		WRITE_ONCE(own_preempt_count, preempt_count() & PREEMPT_MASK);
}

static void sight(struct lm_spun_lock *spin, unsigned long lock, const struct pt_regs *regs,
		  unsigned long *scratch, u64 now)
{
	struct lm_activity activity = { .state = LOCKMON_STATE_RUNNING };
	u32 sequence = READ_ONCE(spin->sequence) & ~1U;

	activity.depth = lm_stack_save_interrupted(activity.frames, LOCKMON_HOLDER_DEPTH,
						   instruction_pointer((struct pt_regs *)regs), scratch);
	if (activity.depth < 2 || cmpxchg(&spin->sequence, sequence, sequence + 1) != sequence)
		return;
	spin->sighting = (struct lm_sighting){ lock, now, .activity = activity };
	lm_holder_describe(&spin->sighting.holder, current,
			   &(struct lm_holder_form){ &init_pid_ns, LOCKMON_HOLDER_DIMS });
	/* Pairs with lm_suspect_sighting(). */
	smp_store_release(&spin->sequence, sequence + 2);
}

void lm_suspect_check(struct lm_suspects *suspects, struct lm_holders *holders,
		      const struct pt_regs *regs, unsigned long *scratch, u64 now)
{
	struct lm_spun_lock *spin;
	unsigned long lock;

	/* A task that can be preempted holds no spinning lock. */
	if (!is_fresh(READ_ONCE(suspects->spun_at), now) || !current->pid ||
	    (IS_ENABLED(CONFIG_PREEMPT_COUNT) &&
	     (preempt_count() & (PREEMPT_MASK | SOFTIRQ_MASK)) == READ_ONCE(own_preempt_count)))
		return;
	for (spin = suspects->locks; spin < suspects->locks + LM_SUSPECT_LOCKS; spin++) {
		lock = READ_ONCE(spin->lock);
		if (!lock || !is_fresh(READ_ONCE(spin->spun_at), now) ||
		    !has_in_hand(regs, lock, READ_ONCE(spin->object)))
			continue;
		WRITE_ONCE(spin->suspect, (unsigned long)current);
		WRITE_ONCE(spin->suspected_at, now);
		if (holders)
			lm_holders_suspect(holders, lock, now);
		if ((s64)(now - READ_ONCE(spin->since)) >= SIGHTED_AFTER_NS)
			sight(spin, lock, regs, scratch, now);
	}
}

bool lm_suspect_sighting(const struct lm_suspects *suspects, unsigned long lock,
			 struct lm_sighting *sighting)
{
	const struct lm_spun_lock *spin = &suspects->locks[index_of(lock)];
	/* Pairs with sight(). */
	u32 sequence = smp_load_acquire(&spin->sequence);

	*sighting = spin->sighting;
	/* The copy is whole only if no writer has begun since the sequence was read. */
	smp_rmb();
	return !(sequence & 1) && READ_ONCE(spin->sequence) == sequence && sighting->lock == lock;
}

struct task_struct *lm_suspect_of(const struct lm_suspects *suspects, unsigned long lock, u64 now)
{
	const struct lm_spun_lock *spin = &suspects->locks[index_of(lock)];

	if (READ_ONCE(spin->lock) != lock || !is_fresh(READ_ONCE(spin->suspected_at), now))
		return NULL;
	return lm_owner_task(READ_ONCE(spin->suspect));
}
