// SPDX-License-Identifier: GPL-2.0
#include "probe/event.h"
#include "probe/wait.h"

/* Interrupts are off: an event on this CPU is under way. */
static noinline void lose_nested(unsigned long lock, enum lockmon_type type)
{
	struct lm_probe_state *state;

	lm_for_each_active(state)
		if (lm_filter_wants(state->filter, lock, type))
			this_cpu_inc(state->cpu->lost[LOCKMON_LOST_NESTED]);
}

/* A capture of holders follows waits that it will not count, to see who gets the lock. */
static __always_inline bool follows(const struct lm_probe_state *state, unsigned long lock,
				    bool wanted)
{
	return wanted || (state->holders && lm_filter_may_want_lock(state->filter, lock));
}

static __always_inline enum lm_wait_mode mode_for(bool wanted)
{
	return wanted ? LM_WAIT_WANTED : LM_WAIT_HOLDER_ONLY;
}

static __always_inline bool is_rwlock_inner(const struct lm_cpu_state *cpu, unsigned long lock)
{
#ifdef CONFIG_QUEUED_RWLOCKS
	return cpu->top.lock + offsetof(struct qrwlock, wait_lock) == lock &&
	       cpu->top.type != LOCKMON_TYPE_SPINLOCK;
#else
	return false;
#endif
}

noinline void lm_event_spin_begin(unsigned long lock, enum lockmon_type type,
				  struct lm_origin origin)
{
	struct lm_probe_state *state;
	struct lm_cpu_state *cpu;
	unsigned long flags;
	unsigned int level;

	if (!lm_enter(&flags)) {
		lose_nested(lock, type);
		return;
	}
	cpu = raw_cpu_ptr(&lm_cpu_state);
	level = cpu->nr_spins;
	if (is_rwlock_inner(cpu, lock))
		goto out;
	if (unlikely(level >= LM_MAX_SPINS)) {
		lose_nested(lock, type);
		goto out;
	}
	cpu->nr_spins = level + 1;
	cpu->under[level] = cpu->top;
	cpu->top = (struct lm_spin){ lock, type };

	lm_for_each_active(state) {
		bool wanted = lm_filter_wants(state->filter, lock, type);

		if (follows(state, lock, wanted) && !lm_wait_is_inner(state, lock))
			lm_wait_begin(state, lock, type, level, mode_for(wanted), origin);
	}
out:
	lm_leave(flags);
}

noinline void lm_event_begin(unsigned long lock, enum lockmon_type type, struct lm_origin origin)
{
	struct lm_probe_state *state;
	unsigned long flags;

	if (!lm_enter(&flags)) {
		lose_nested(lock, type);
		return;
	}
	lm_for_each_active(state) {
		bool wanted = lm_filter_wants(state->filter, lock, type);

		/* A waiter may have left the CPUs that the filter wants since it began. */
		if (!follows(state, lock, wanted) && !state->filter->cpus)
			continue;
		if (!lm_wait_resume(state, lock, type) && follows(state, lock, wanted))
			lm_wait_begin(state, lock, type, LM_WAIT_SLEEPS, mode_for(wanted), origin);
	}
	lm_leave(flags);
}

noinline void lm_event_begin_fast(unsigned long lock, enum lockmon_type type,
				   struct lm_origin origin, struct lm_probe_state *state)
{
	unsigned long flags;

	if (!lm_enter(&flags)) {
		lose_nested(lock, type);
		return;
	}
	if (!lm_wait_resume(state, lock, type))
		lm_wait_begin(state, lock, type, LM_WAIT_SLEEPS, LM_WAIT_FAST_PATH, origin);
	lm_leave(flags);
}

noinline void lm_event_mutex_sleep(unsigned long lock)
{
	struct lm_probe_state *state;
	unsigned long flags;

	if (!lm_enter(&flags))
		return;
	lm_for_each_active(state)
		lm_wait_sleep(state, lock);
	lm_leave(flags);
}

static __always_inline void end(unsigned long lock, unsigned int level, int error)
{
	struct lm_probe_state *state;

	lm_for_each_active(state) {
		struct lm_waiter *waiter = lm_wait_find(state, lock, level);

		if (waiter && unlikely(lm_wait_end(state, waiter, error)))
			raw_cpu_add(lm_cpu_state.delay, lm_wait_settle(state, waiter));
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
		struct lm_cpu_state *cpu = raw_cpu_ptr(&lm_cpu_state);

		cpu->top = *(cpu->under + --cpu->nr_spins);
		end(lock, cpu->nr_spins, error);
	} else {
		end(lock, LM_WAIT_SLEEPS, error);
	}
	if (unlikely(raw_cpu_read(lm_cpu_state.delay)))
		leave_and_delay(flags);
	else
		lm_leave(flags);
}

/* A spinlock may be part of what the task waits for, and a waiter may have changed CPU. */
static __always_inline bool may_concern(const struct lm_probe_state *state, unsigned long lock,
					enum lockmon_type type)
{
	if (lm_filter_wants(state->filter, lock, type))
		return true;
	if (lm_type_spins(type))
		/* An rwlock must be known, for its inner spinlock to be left out. */
		return type != LOCKMON_TYPE_SPINLOCK || lm_waiter_may_exist(&state->waiters);
	return state->filter->cpus && lm_waiter_may_exist(&state->waiters);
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
	struct lm_probe_state *state;

	lm_for_each_active(state)
		if (may_concern(state, lock, type))
			break;
	if (!state)
		return;
	if (lm_type_spins(type))
		lm_event_spin_begin(lock, type, origin);
	else if (state->fast_path && lm_active_ends_with(state))
		lm_event_begin_fast(lock, type, origin, state);
	else if (state->filter->has_classes && lm_active_ends_with(state))
		begin_if_of_class(lock, type, origin, state->filter);
	else
		lm_event_begin(lock, type, origin);
}

static __always_inline bool may_be_waiting(void)
{
	struct lm_probe_state *state;

	lm_for_each_active(state)
		if (lm_waiter_may_exist(&state->waiters))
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
	struct lm_probe_state *state;
	unsigned long flags;

	if (!lm_enter(&flags))
		return;
	lm_for_each_active(state)
		if (state->holders)
			lm_holders_release(state->holders, lock, origin,
					   raw_cpu_ptr(state->cpu)->scratch);
	lm_leave(flags);
}

void lm_event_fork(const struct task_struct *parent, const struct task_struct *child)
{
	struct lm_probe_state *state;
	unsigned long flags;

	if (!lm_enter(&flags))
		return;
	lm_for_each_active(state)
		lm_filter_fork(state->filter, parent, child);
	lm_leave(flags);
}

#ifdef CONFIG_CGROUPS
void lm_event_cgroup_removed(struct cgroup *cgroup, const char *path)
{
	struct lm_probe_state *state;
	unsigned long flags;

	if (!lm_enter(&flags))
		return;
	if (lm_cgroup_remember(cgroup, path)) {
		lm_for_each_active(state)
			if (state->dims & LOCKMON_DIM_CGROUP)
				irq_work_queue(&state->kick);
	}
	lm_leave(flags);
}
#endif
