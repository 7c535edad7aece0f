/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Follows one wait for one capture, from its beginning to its end. Probe context. Call
 * these between lm_probe_enter() and lm_probe_leave(), when the probe owns the CPU's part
 * of the state.
 *
 * They are inline because the calls between them would be a tenth of a probe's cost.
 */
#ifndef LM_PROBE_WAIT_H
#define LM_PROBE_WAIT_H

#include "probe/account.h"
#include "probe/active.h"
#include "probe/actor.h"
#include "probe/clock.h"

/*
 * A spinning wait's level is the number of such waits that it interrupted. A sleeping
 * wait has this level.
 */
#define LM_WAIT_SLEEPS LM_MAX_SPINS

/* The dimensions that need extra work. Every waiter has its address, task and CPU anyway. */
#define LM_WAIT_EXTRA_DIMS \
	(LM_EXTRA_DIMS & ~(LOCKMON_DIM_ADDRESS | LOCKMON_DIM_TASK | LOCKMON_DIM_CPU))

/* A capture of holders also follows waits that it will not count, to see who gets the lock. */
static __always_inline bool lm_wait_is_followed(const struct lm_probe_state *state,
						unsigned long lock, bool wanted)
{
	return wanted || (state->holders && lm_filter_may_want_lock(state->filter, lock));
}

/* Whether timelines are kept for just as long as @waiter is in progress. */
static __always_inline bool lm_wait_needs_timelines(const struct lm_probe_state *state,
						    const struct lm_waiter *waiter)
{
	return unlikely((state->dims & LM_PROFILE_DIMS) == LOCKMON_DIM_HOLDER_STACK) &&
	       !lm_type_spins(waiter->key.type);
}

static __always_inline void lm_wait_note_open(struct lm_probe_state *state,
					      const struct lm_waiter *waiter, u64 now)
{
	if (!lm_wait_needs_timelines(state, waiter))
		return;
	if (!lm_active_wants_timelines())
		lm_timelines_resume(now);
	atomic_inc(&state->reasons_for_timelines);
}

static __always_inline void lm_wait_note_closed(struct lm_probe_state *state,
						const struct lm_waiter *waiter)
{
	if (lm_wait_needs_timelines(state, waiter))
		atomic_dec(&state->reasons_for_timelines);
}

/* Does that extra work, as the wait begins. */
void lm_wait_fill_extra(struct lm_probe_state *state, struct lm_probe_cpu *cpu,
			struct lm_waiter *waiter, u64 now);
/* Does what cannot be deferred for a wait that has just ended. Returns the delay to inject. */
u64 lm_wait_finish(struct lm_probe_state *state, struct lm_waiter *waiter);

/*
 * Fills in a wait with LM_WAITER_INDIRECT among its @flags. The caller has saved its stack,
 * and sets ->began. @lock is 0 if the wait is for no lock, or for an unknown one.
 */
void lm_wait_fill_indirect(struct lm_probe_state *state, struct lm_probe_cpu *cpu,
			   struct lm_waiter *waiter, unsigned long lock, enum lockmon_type type,
			   u8 flags, u64 now);

static __always_inline void lm_wait_init(struct lm_waiter *waiter, unsigned long lock,
					 enum lockmon_type type, u8 flags)
{
	waiter->lock = lock;
	waiter->ended = 0;
	waiter->flags = flags;
	waiter->cpu = raw_smp_processor_id();
	waiter->key.type = type;
}

/* Notes who is waiting and, if @named, the name of the lock. */
static __always_inline void lm_wait_identify(const struct lm_probe_state *state, u32 dims,
					     struct lm_waiter *waiter, unsigned long lock,
					     bool named)
{
	struct lm_key *key = &waiter->key;
	struct lm_lock_name name = {};

	key->cgroup = 0;
	if (lm_actor_current(&waiter->actor, state->ns) && state->dims & LOCKMON_DIM_CGROUP)
		key->cgroup = lm_cgroup_id_of(current);
	if (likely(named && dims & LOCKMON_DIM_LOCK))
		name = lm_lock_name(lock, key->type);
	key->lock_kind = name.kind;
	key->lock_offset = name.offset;
	key->lock = name.value;
	if (unlikely(dims & LOCKMON_DIM_ADDRESS))
		waiter->saved.place_id = named ? lm_id_in(state->ns, lm_lock_process(lock, key)) : 0;
}

/* Counts the waits that have ended on this CPU. That may free the slot that a new one needs. */
static __always_inline void lm_wait_count_ended(struct lm_probe_state *state,
						struct lm_probe_cpu *cpu)
{
	if (lm_probe_state_has_ended(cpu))
		lm_account_ended(state, cpu);
}

static __always_inline void lm_wait_count_if_full(struct lm_probe_state *state,
						  struct lm_probe_cpu *cpu)
{
	if (cpu->next_ended == cpu->ended_full)
		lm_account_ended(state, cpu);
}

static __always_inline struct lm_waiter *lm_wait_claim(struct lm_probe_state *state,
						       struct lm_probe_cpu *cpu,
						       unsigned int level)
{
	struct lm_waiter *waiter;
	unsigned long slot;

	if (level != LM_WAIT_SLEEPS) {
		/* A reader must see that the slot's last wait is gone before it sees new contents. */
		smp_wmb();
		lm_probe_state_spin(cpu, level)->task = (unsigned long)current;
		lm_watchdog_mark_cpu(&state->watchdog);
		return lm_probe_state_spin(cpu, level);
	}
	waiter = lm_waiter_claim(&state->waiters, &slot);
	lm_watchdog_mark(&state->watchdog, slot);
	return waiter;
}

/* Why a wait is followed. Pass a constant, so that the compiler can drop the other cases. */
enum lm_wait_mode {
	LM_WAIT_HOLDER_ONLY,	/* it is not counted, but may show who gets the lock */
	LM_WAIT_WANTED,
	LM_WAIT_FAST_PATH,	/* it is wanted, by a state that has ->fast_path set */
};

/* Claims a slot for a wait that is beginning, and fills it in. */
static __always_inline void lm_wait_begin(struct lm_probe_state *state, unsigned long lock,
					  enum lockmon_type type, unsigned int level,
					  enum lm_wait_mode mode, struct lm_stack_start start)
{
	struct lm_probe_cpu *cpu = raw_cpu_ptr(state->cpu);
	bool wanted = mode != LM_WAIT_HOLDER_ONLY, fast_path = mode == LM_WAIT_FAST_PATH;
	struct lm_waiter *waiter;
	u32 dims;
	u64 now;

	if ((type == LOCKMON_TYPE_MUTEX && lm_mutex_is_uncontended(lock)) ||
	    (!fast_path && unlikely(state->filter->has_classes) &&
	     !lm_filter_wants_class(state->filter, lock, type)))
		return;
	now = lm_event_time();
	lm_wait_count_ended(state, cpu);
	waiter = lm_wait_claim(state, cpu, level);
	if (unlikely(!waiter)) {
		if (wanted)
			this_cpu_inc(state->cpu->lost[LOCKMON_LOST_WAITERS]);
		return;
	}

	dims = fast_path ? LM_FAST_PATH_DIMS : state->dims;
	lm_wait_init(waiter, lock, type, type == LOCKMON_TYPE_MUTEX ? LM_WAITER_SPINNING : 0);
	waiter->spun = -now;
	if (likely(wanted)) {
		unsigned int depth = 0;

		lm_wait_identify(state, dims, waiter, lock, true);
		if (dims & LOCKMON_DIM_STACK || waiter->key.lock_kind > LM_LOCK_CLASS)
			depth = lm_stack_save(waiter->key.frames, state->lock_depth, start,
					      cpu->scratch);
		lm_key_set_depth(&waiter->key, depth);
	} else {
		waiter->flags |= LM_WAITER_HOLDER_ONLY;
	}
	if (unlikely(dims & LM_WAIT_EXTRA_DIMS))
		lm_wait_fill_extra(state, cpu, waiter, now);
	/* Pairs with lm_waiter_copy(). */
	smp_store_release(&waiter->began, now);
}

/* Whether the spinlock at @lock is part of a lock that the task is waiting for. */
static __always_inline bool lm_wait_is_inner(const struct lm_probe_state *state, unsigned long lock)
{
	const struct lm_waiter *outer;

	outer = lm_waiter_find(&state->waiters, lock, sizeof(struct percpu_rw_semaphore));
	return outer && lm_in_task() && lock == outer->lock + lm_type_inner_offset(outer->key.type);
}

/*
 * Returns true if this event continues a wait that the task is already in, rather than
 * beginning one. A mutex waiter fires it again each time that it wakes and spins.
 */
static __always_inline bool lm_wait_resume(struct lm_probe_state *state, unsigned long lock,
					   enum lockmon_type type)
{
	struct lm_waiter *waiter;

	/* Under PREEMPT_RT, a reader goes on to wait for the rt-mutex inside the lock. */
	if (type != LOCKMON_TYPE_MUTEX && !IS_ENABLED(CONFIG_PREEMPT_RT))
		return false;
	waiter = lm_waiter_find(&state->waiters, lock, LM_RWBASE_INNER);
	/*
	 * A task that is queued but has no slot is in a wait that was lost, was filtered
	 * out, or began before the capture. Do not count the rest of it as a new wait.
	 */
	if (likely(!waiter))
		return type == LOCKMON_TYPE_MUTEX &&
		       lm_mutex_has_current_first((struct mutex *)lock);
	if (type == LOCKMON_TYPE_MUTEX && !(waiter->flags & LM_WAITER_SPINNING)) {
		waiter->spun -= lm_event_time();
		waiter->flags |= LM_WAITER_SPINNING;
	}
	return true;
}

static __always_inline void lm_wait_sleep(struct lm_probe_state *state, unsigned long lock)
{
	struct lm_waiter *waiter = lm_waiter_find(&state->waiters, lock, lock ? 0 : ULONG_MAX);
	u64 now;

	if (!waiter || !(waiter->flags & LM_WAITER_SPINNING))
		return;
	now = lm_event_time();
	waiter->spun += now;
	waiter->flags = (waiter->flags & ~LM_WAITER_SPINNING) | LM_WAITER_SLEPT;
}

/* Returns the slot of the wait that is ending, or NULL if this capture did not follow it. */
static __always_inline struct lm_waiter *lm_wait_find(struct lm_probe_state *state,
						      unsigned long lock, unsigned int level)
{
	struct lm_waiter *waiter;

	if (level == LM_WAIT_SLEEPS)
		return lm_waiter_find(&state->waiters, lock, 0);
	waiter = lm_probe_state_spin(raw_cpu_ptr(state->cpu), level);
	return waiter->task > LM_WAITER_ENDED ? waiter : NULL;
}

/*
 * Ends a wait. The lock is probably held, so this only notes the time and queues the
 * slot. Returns true if the caller must then call lm_wait_finish().
 */
static __always_inline bool lm_wait_end(struct lm_probe_state *state, struct lm_waiter *waiter,
					u64 now)
{
	struct lm_probe_cpu *cpu = raw_cpu_ptr(state->cpu);

	WRITE_ONCE(waiter->task, LM_WAITER_ENDED);
	*cpu->next_ended = waiter;
	WRITE_ONCE(cpu->next_ended, cpu->next_ended + 1);
	/* Queue it first, so that a reader that sees it ended will find it by folding. */
	smp_store_release(&waiter->ended, now);
	return cpu->next_ended >= cpu->ended_limit;
}

#endif /* LM_PROBE_WAIT_H */
