// SPDX-License-Identifier: GPL-2.0
#include "actor.h"
#include "wait.h"

/* Such a kernel sends every mutex_lock() down the slow path, contended or not. */
static __always_inline bool is_false_alarm(unsigned long lock, enum lockmon_type type)
{
#if defined(CONFIG_DEBUG_LOCK_ALLOC) && !defined(CONFIG_PREEMPT_RT)
	return type == LOCKMON_TYPE_MUTEX && !mutex_is_locked((struct mutex *)lock);
#else
	return false;
#endif
}

static __always_inline void fill_key(const struct lm_recorder *recorder,
				     struct lm_recorder_cpu *cpu, struct lm_key *key,
				     struct lm_lock_name name, struct lm_origin origin)
{
	unsigned int depth = 0;

	key->lock_kind = name.kind;
	key->lock_offset = name.offset;
	key->lock = name.value;
	key->cgroup = 0;
	if (recorder->dims & LOCKMON_DIM_CGROUP && in_task())
		key->cgroup = lm_cgroup_current_id(recorder->filter->cgroup_v1);
	if (recorder->dims & LOCKMON_DIM_STACK || name.kind > LM_LOCK_CLASS)
		depth = lm_stack_save(key->frames, recorder->depth, origin, cpu->scratch);
	lm_key_set_depth(key, depth);
}

/* What the default capture does without. */
static noinline void fill_extra(struct lm_recorder *recorder, struct lm_recorder_cpu *cpu,
				struct lm_waiter *waiter, u64 now)
{
	const struct lm_key *key = &waiter->key;

	if (recorder->holders)
		lm_holders_join(recorder->holders, waiter, now);
	if (waiter->flags & LM_WAITER_MUTED)
		return;
	if (recorder->dims & LOCKMON_DIM_PROCESS)
		memcpy(waiter->process_comm, current->group_leader->comm, LOCKMON_COMM_LEN);
	if (recorder->dims & LOCKMON_DIM_ADDRESS)
		waiter->place_id = key->lock_kind != LM_LOCK_CLASS ? 0 :
			lm_id_in(recorder->ns, lm_lock_process(waiter->lock, key->lock));
	/* A page fault, even one that is refused, has no place under a spinlock. */
	if (recorder->samples)
		waiter->sample = lm_type_spins(key->type) ? 0 :
			lm_sample_take(recorder->samples, &cpu->sample_rate, waiter, now);
}

static __always_inline struct lm_waiter *claim(struct lm_recorder *recorder,
					       struct lm_recorder_cpu *cpu, unsigned int level)
{
	if (level == LM_WAIT_SLEEPS)
		return lm_waiter_claim(&recorder->waiters);
	cpu->spins[level]->task = (unsigned long)current;
	return cpu->spins[level];
}

void lm_wait_begin(struct lm_recorder *recorder, unsigned long lock, enum lockmon_type type,
		   unsigned int level, bool wanted, struct lm_origin origin)
{
	struct lm_recorder_cpu *cpu = raw_cpu_ptr(recorder->cpu);
	struct lm_lock_name name = {};
	struct lm_waiter *waiter;
	u64 now;

	if (is_false_alarm(lock, type))
		return;
	if (likely(recorder->dims & LOCKMON_DIM_LOCK)) {
		name = lm_lock_name(lock, type);
		if (!lm_filter_wants_name(recorder->filter, lock, name))
			return;
	}
	now = lm_now();
	/* This also frees the records that are about to be wanted. */
	if (cpu->nr_over)
		lm_account_over(recorder, cpu);
	waiter = claim(recorder, cpu, level);
	if (unlikely(!waiter)) {
		/* A mutex waiter that is not running was lost at its first begin. */
		if (wanted && (type != LOCKMON_TYPE_MUTEX || task_is_running(current)))
			this_cpu_inc(recorder->cpu->lost[LOCKMON_LOST_WAITERS]);
		return;
	}

	waiter->lock = lock;
	waiter->ended = 0;
	waiter->spun = type == LOCKMON_TYPE_MUTEX ? -now : 0;
	waiter->flags = type == LOCKMON_TYPE_MUTEX ? LM_WAITER_SPINNING : 0;
	waiter->cpu = raw_smp_processor_id();
	waiter->key.type = type;
	if (likely(wanted)) {
		lm_actor_current(&waiter->actor, recorder->ns);
		waiter->process_id = lm_id_in(recorder->ns, current->tgid);
		fill_key(recorder, cpu, &waiter->key, name, origin);
	} else {
		waiter->flags |= LM_WAITER_MUTED;
	}
	if (recorder->dims & LM_EXTRA_DIMS)
		fill_extra(recorder, cpu, waiter, now);
	/* Pairs with lm_waiter_copy(). */
	smp_store_release(&waiter->began, now);
}

void lm_wait_settle(struct lm_recorder *recorder, struct lm_waiter *waiter, u64 *delay)
{
	if (recorder->delays && !(waiter->flags & (LM_WAITER_FAILED | LM_WAITER_MUTED)))
		*delay = max(*delay, lm_delay_due(recorder->delays, waiter->lock, waiter->ended));
	if (recorder->holders)
		lm_holders_acquire(recorder->holders, waiter);
	lm_account_over(recorder, raw_cpu_ptr(recorder->cpu));
}
