// SPDX-License-Identifier: GPL-2.0
#include "event.h"
#include "wait.h"

/* Interrupts are off: an event on this CPU is under way. */
static noinline void lose_nested(unsigned long lock, enum lockmon_type type)
{
	struct lm_recorder *recorder;

	lm_for_each_recorder(recorder)
		if (lm_filter_wants(recorder->filter, lock, type))
			this_cpu_inc(recorder->cpu->lost[LOCKMON_LOST_NESTED]);
}

/* A capture of holders follows waits that it will not count, to see who gets the lock. */
static __always_inline bool follows(const struct lm_recorder *recorder, unsigned long lock,
				    bool wanted)
{
	return wanted || (recorder->holders && lm_filter_may_want_lock(recorder->filter, lock));
}

static __always_inline enum lm_wait_mode mode_for(bool wanted)
{
	return wanted ? LM_WAIT_WANTED : LM_WAIT_MUTED;
}

static __always_inline bool is_rwlock_inner(const struct lm_cpu_state *state, unsigned long lock)
{
#ifdef CONFIG_QUEUED_RWLOCKS
	return state->top.lock + offsetof(struct qrwlock, wait_lock) == lock &&
	       state->top.type != LOCKMON_TYPE_SPINLOCK;
#else
	return false;
#endif
}

noinline void lm_event_spin_begin(unsigned long lock, enum lockmon_type type,
				  struct lm_origin origin)
{
	struct lm_recorder *recorder;
	struct lm_cpu_state *state;
	unsigned long flags;
	unsigned int level;

	if (!lm_enter(&flags)) {
		lose_nested(lock, type);
		return;
	}
	state = raw_cpu_ptr(&lm_cpu_state);
	level = state->nr_spins;
	if (is_rwlock_inner(state, lock))
		goto out;
	if (unlikely(level >= LM_MAX_SPINS)) {
		lose_nested(lock, type);
		goto out;
	}
	state->nr_spins = level + 1;
	state->under[level] = state->top;
	state->top = (struct lm_spin){ lock, type };

	lm_for_each_recorder(recorder) {
		bool wanted = lm_filter_wants(recorder->filter, lock, type);

		if (follows(recorder, lock, wanted) && !lm_wait_is_inner(recorder, lock))
			lm_wait_begin(recorder, lock, type, level, mode_for(wanted), origin);
	}
out:
	lm_leave(flags);
}

noinline void lm_event_begin(unsigned long lock, enum lockmon_type type, struct lm_origin origin)
{
	struct lm_recorder *recorder;
	unsigned long flags;

	if (!lm_enter(&flags)) {
		lose_nested(lock, type);
		return;
	}
	lm_for_each_recorder(recorder) {
		bool wanted = lm_filter_wants(recorder->filter, lock, type);

		/* A waiter may have left the CPUs that the filter wants since it began. */
		if (!follows(recorder, lock, wanted) && !recorder->filter->cpus)
			continue;
		if (!lm_wait_resume(recorder, lock, type) && follows(recorder, lock, wanted))
			lm_wait_begin(recorder, lock, type, LM_WAIT_SLEEPS, mode_for(wanted), origin);
	}
	lm_leave(flags);
}

noinline void lm_event_begin_plain(unsigned long lock, enum lockmon_type type,
				   struct lm_origin origin, struct lm_recorder *recorder)
{
	unsigned long flags;

	if (!lm_enter(&flags)) {
		lose_nested(lock, type);
		return;
	}
	if (!lm_wait_resume(recorder, lock, type))
		lm_wait_begin(recorder, lock, type, LM_WAIT_SLEEPS, LM_WAIT_PLAIN, origin);
	lm_leave(flags);
}

noinline void lm_event_mutex_sleep(unsigned long lock)
{
	struct lm_recorder *recorder;
	unsigned long flags;

	if (!lm_enter(&flags))
		return;
	lm_for_each_recorder(recorder)
		lm_wait_sleep(recorder, lock);
	lm_leave(flags);
}

static __always_inline void end(unsigned long lock, unsigned int level, int error)
{
	struct lm_recorder *recorder;

	lm_for_each_recorder(recorder) {
		struct lm_waiter *waiter = lm_wait_find(recorder, lock, level);

		if (waiter && unlikely(lm_wait_end(recorder, waiter, error)))
			raw_cpu_add(lm_cpu_state.delay, lm_wait_settle(recorder, waiter));
	}
}

static noinline void leave_and_delay(unsigned long flags)
{
	u64 delay = min_t(u64, raw_cpu_read(lm_cpu_state.delay), LOCKMON_MAX_DELAY_NS);

	raw_cpu_write(lm_cpu_state.delay, 0);
	lm_leave(flags);
	lm_delay_serve(delay);
}

noinline void lm_event_end(unsigned long lock, int error)
{
	unsigned long flags;

	if (!lm_enter(&flags))
		return;
	if (raw_cpu_read(lm_cpu_state.top.lock) == lock) {
		struct lm_cpu_state *state = raw_cpu_ptr(&lm_cpu_state);

		state->top = *(state->under + --state->nr_spins);
		end(lock, state->nr_spins, error);
	} else {
		end(lock, LM_WAIT_SLEEPS, error);
	}
	if (unlikely(raw_cpu_read(lm_cpu_state.delay)))
		leave_and_delay(flags);
	else
		lm_leave(flags);
}

/* A spinlock may be part of what the task waits for, and a waiter may have changed CPU. */
static __always_inline bool may_concern(const struct lm_recorder *recorder, unsigned long lock,
					enum lockmon_type type)
{
	if (lm_filter_wants(recorder->filter, lock, type))
		return true;
	if (lm_type_spins(type))
		/* An rwlock must be known, for its inner spinlock to be left out. */
		return type != LOCKMON_TYPE_SPINLOCK || lm_waiter_may_exist(&recorder->waiters);
	return recorder->filter->cpus && lm_waiter_may_exist(&recorder->waiters);
}

/* A filter by class has to name the lock first, but can still spare the rest. */
static noinline void begin_if_of_class(unsigned long lock, enum lockmon_type type,
				       struct lm_origin origin, const struct lm_filter *filter)
{
	if (filter->cpus || lm_filter_wants_class(filter, lock, type))
		lm_event_begin(lock, type, origin);
}

void lm_event_begin_if_wanted(unsigned long lock, enum lockmon_type type, struct lm_origin origin)
{
	struct lm_recorder *recorder;

	lm_for_each_recorder(recorder)
		if (may_concern(recorder, lock, type))
			break;
	if (!recorder)
		return;
	if (lm_type_spins(type))
		lm_event_spin_begin(lock, type, origin);
	else if (recorder->plain && lm_roster_ends_with(recorder))
		lm_event_begin_plain(lock, type, origin, recorder);
	else if (recorder->filter->has_classes && lm_roster_ends_with(recorder))
		begin_if_of_class(lock, type, origin, recorder->filter);
	else
		lm_event_begin(lock, type, origin);
}

static __always_inline bool may_be_waiting(void)
{
	struct lm_recorder *recorder;

	lm_for_each_recorder(recorder)
		if (lm_waiter_may_exist(&recorder->waiters))
			return true;
	return false;
}

void lm_event_mutex_sleep_if_wanted(unsigned long lock)
{
	if (may_be_waiting())
		lm_event_mutex_sleep(lock);
}

void lm_event_end_if_wanted(unsigned long lock, int error)
{
	if (raw_cpu_read(lm_cpu_state.top.lock) == lock || may_be_waiting())
		lm_event_end(lock, error);
}

void lm_event_release(unsigned long lock, struct lm_origin origin)
{
	struct lm_recorder *recorder;
	unsigned long flags;

	if (!lm_enter(&flags))
		return;
	lm_for_each_recorder(recorder)
		if (recorder->holders)
			lm_holders_release(recorder->holders, lock, origin,
					   raw_cpu_ptr(recorder->cpu)->scratch);
	lm_leave(flags);
}

void lm_event_fork(const struct task_struct *parent, const struct task_struct *child)
{
	struct lm_recorder *recorder;
	unsigned long flags;

	if (!lm_enter(&flags))
		return;
	lm_for_each_recorder(recorder)
		lm_filter_fork(recorder->filter, parent, child);
	lm_leave(flags);
}

#ifdef CONFIG_CGROUPS
void lm_event_cgroup_removed(struct cgroup *cgroup, const char *path)
{
	struct lm_recorder *recorder;
	unsigned long flags;

	if (!lm_enter(&flags))
		return;
	if (lm_cgroup_remember(cgroup, path)) {
		lm_for_each_recorder(recorder)
			if (recorder->dims & LOCKMON_DIM_CGROUP)
				irq_work_queue(&recorder->kick);
	}
	lm_leave(flags);
}
#endif
