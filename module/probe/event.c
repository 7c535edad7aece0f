// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/signal.h>

#include "compat/sched.h"
#include "probe/cpu_state.h"
#include "probe/event.h"
#include "probe/naming/cgroup.h"
#include "probe/wait.h"

void lm_event_lost(unsigned long lock, enum lockmon_type type, enum lm_origin origin,
		   enum lockmon_loss reason)
{
	struct lm_probe_state *state;

	lm_for_each_active(state)
		if (lm_probe_state_takes(state, type, origin) &&
		    lm_filter_wants(state->filter, lock, type))
			this_cpu_inc(state->cpu->lost[reason]);
}

/* The wait came inside another probe, or inside too many other waits. */
static noinline void lose_nested(unsigned long lock, enum lockmon_type type, enum lm_origin origin)
{
	lm_event_lost(lock, type, origin, LOCKMON_LOST_NESTED);
}

static __always_inline enum lm_wait_mode mode_for(bool wanted)
{
	return wanted ? LM_WAIT_WANTED : LM_WAIT_HOLDER_ONLY;
}

static __always_inline bool is_rwlock_inner(const struct lm_cpu_state *cpu, unsigned long lock)
{
	return lm_is_rwlock_inner(cpu->top.lock, lock) && cpu->top.type != LOCKMON_TYPE_SPINLOCK;
}

noinline void lm_event_spin_begin(unsigned long lock, enum lockmon_type type,
				  struct lm_stack_start start, enum lm_origin origin)
{
	struct lm_probe_state *state;
	struct lm_cpu_state *cpu;
	unsigned long flags;
	unsigned int level;

	if (!lm_probe_enter(&flags)) {
		lose_nested(lock, type, origin);
		return;
	}
	cpu = raw_cpu_ptr(&lm_cpu_state);
	level = cpu->nr_spins;
	if (is_rwlock_inner(cpu, lock))
		goto out;
	if (unlikely(level >= LM_MAX_SPINS)) {
		lose_nested(lock, type, origin);
		goto out;
	}
	cpu->nr_spins = level + 1;
	cpu->under[level] = cpu->top;
	cpu->top = (struct lm_spin){ lock, type, origin };

	lm_for_each_active(state) {
		bool wanted = lm_filter_wants(state->filter, lock, type);

		if (lm_probe_state_takes(state, type, origin) &&
		    lm_wait_is_followed(state, lock, wanted) && !lm_wait_is_inner(state, lock))
			lm_wait_begin(state, lock, type, level, mode_for(wanted), start);
	}
out:
	lm_probe_leave(flags);
}

noinline void lm_event_begin(unsigned long lock, enum lockmon_type type,
			     struct lm_stack_start start, enum lm_origin origin)
{
	struct lm_probe_state *state;
	unsigned long flags;

	if (!lm_probe_enter(&flags)) {
		lose_nested(lock, type, origin);
		return;
	}
	lm_for_each_active(state) {
		bool wanted = lm_filter_wants(state->filter, lock, type);
		bool followed = lm_wait_is_followed(state, lock, wanted);

		/*
		 * With a CPU filter, this may be part of a wait that began on a CPU that
		 * it wants.
		 */
		if (!lm_probe_state_takes(state, type, origin) || (!followed && !state->filter->cpus))
			continue;
		if (!lm_wait_resume(state, lock, type) && followed)
			lm_wait_begin(state, lock, type, LM_WAIT_SLEEPS, mode_for(wanted), start);
	}
	lm_probe_leave(flags);
}

noinline void lm_event_begin_fast(unsigned long lock, enum lockmon_type type,
				  struct lm_stack_start start, struct lm_probe_state *state)
{
	unsigned long flags;

	if (!lm_probe_enter(&flags)) {
		lose_nested(lock, type, LM_BY_TRACEPOINT);
		return;
	}
	if (!lm_wait_resume(state, lock, type))
		lm_wait_begin(state, lock, type, LM_WAIT_SLEEPS, LM_WAIT_FAST_PATH, start);
	lm_probe_leave(flags);
}

noinline void lm_event_mutex_sleep(unsigned long lock)
{
	struct lm_probe_state *state;
	unsigned long flags;

	if (!lm_probe_enter(&flags))
		return;
	lm_for_each_active(state)
		lm_wait_sleep(state, lock);
	lm_probe_leave(flags);
}

static __always_inline void end(unsigned long lock, unsigned int level, int error)
{
	struct lm_probe_state *state;

	lm_for_each_active(state) {
		struct lm_waiter *waiter = lm_wait_find(state, lock, level);

		if (!waiter)
			continue;
		if (unlikely(error))
			waiter->flags |= LM_WAITER_FAILED;
		if (unlikely(lm_wait_end(state, waiter, lm_event_time())))
			raw_cpu_add(lm_cpu_state.delay, lm_wait_finish(state, waiter));
	}
}

static noinline void leave_and_delay(unsigned long flags)
{
	u64 delay = min_t(u64, raw_cpu_read(lm_cpu_state.delay), LOCKMON_MAX_DELAY_NS);

	raw_cpu_write(lm_cpu_state.delay, 0);
	lm_probe_leave(flags);
	lm_delay_serve(delay);
}

noinline void lm_event_end(unsigned long lock, int error)
{
	unsigned long flags;

	if (!lm_probe_enter(&flags))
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
		lm_probe_leave(flags);
}

/*
 * An event that the filter rejects can still matter, if the task is already in a wait: it
 * may be for that lock's inner spinlock, or the task may have moved to another CPU.
 */
static __always_inline bool may_concern(const struct lm_probe_state *state, unsigned long lock,
					enum lockmon_type type)
{
	if (lm_filter_wants(state->filter, lock, type))
		return true;
	if (lm_type_spins(type))
		/* Track every rwlock, or its inner spinlock would be counted. */
		return type != LOCKMON_TYPE_SPINLOCK || lm_waiter_may_exist(&state->waiters);
	return state->filter->cpus && lm_waiter_may_exist(&state->waiters);
}

/* A filter by class must name the lock to decide, but a rejection still saves the rest. */
static noinline void begin_if_of_class(unsigned long lock, enum lockmon_type type,
				       struct lm_stack_start start, const struct lm_filter *filter)
{
	if (filter->cpus || lm_filter_wants_class(filter, lock, type))
		lm_event_begin(lock, type, start, LM_BY_TRACEPOINT);
}

void lm_event_begin_if_wanted(unsigned long lock, enum lockmon_type type,
			      struct lm_stack_start start)
{
	struct lm_probe_state *state;

	lm_for_each_active(state)
		if (may_concern(state, lock, type))
			break;
	if (!state)
		return;
	if (lm_type_spins(type))
		lm_event_spin_begin(lock, type, start, LM_BY_TRACEPOINT);
	else if (state->fast_path && lm_active_ends_with(state))
		lm_event_begin_fast(lock, type, start, state);
	else if (state->filter->has_classes && lm_active_ends_with(state))
		begin_if_of_class(lock, type, start, state->filter);
	else
		lm_event_begin(lock, type, start, LM_BY_TRACEPOINT);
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

void lm_event_release(unsigned long lock, struct lm_stack_start start)
{
	struct lm_probe_state *state;
	unsigned long flags;

	if (!lm_probe_enter(&flags))
		return;
	lm_for_each_active(state)
		if (state->holders && lm_holders_is_spun_for(state->holders, lock))
			lm_holders_unlock(state->holders, lock, start,
					  raw_cpu_ptr(state->cpu)->scratch);
	lm_probe_leave(flags);
}

/* Whether the current task or interrupt may be waking @task because it has let go of the lock. */
static bool is_release(const struct lm_waiter *waiter, struct task_struct *task)
{
	if (!READ_ONCE(waiter->began) ||
	    (unlikely(signal_pending(task)) && signal_pending_state(lm_task_state(task), task)))
		return false;
	/* An interrupt can end a wait for a semaphore or for I/O, but it owns no other lock. */
	return lm_in_task() || !waiter->lock || waiter->key.type == LOCKMON_TYPE_SEMAPHORE ||
	       waiter->key.type == LOCKMON_TYPE_PCPU_SEM_WRITE;
}

/* The waker holds @task's pi_lock, so interrupts are off, unless @task is waking itself. */
void lm_event_waking(struct task_struct *task, struct lm_stack_start start)
{
	struct lm_probe_state *state;

	if (task == current || !lm_probe_claim())
		return;
	lm_for_each_active(state) {
		struct lm_waiter *waiter = lm_waiter_find_any(&state->waiters, task);
		struct lm_probe_cpu *cpu = raw_cpu_ptr(state->cpu);

		if (!state->holders || !waiter || !is_release(waiter, task))
			continue;
		lm_holders_wake(state->holders, waiter, lm_event_time(), start, cpu->scratch);
		/* While a queue drains, no wait begins, and only this is done without the lock. */
		if (unlikely(READ_ONCE(cpu->woken.waiter)))
			lm_account_woken(state, cpu, cpu);
		lm_wait_count_ended(state, cpu);
	}
	lm_probe_unclaim();
}

void lm_event_fork(const struct task_struct *parent, const struct task_struct *child)
{
	struct lm_probe_state *state;
	unsigned long flags;

	if (!lm_probe_enter(&flags))
		return;
	lm_for_each_active(state)
		lm_filter_fork(state->filter, parent, child);
	lm_probe_leave(flags);
}

void lm_event_cgroup_made(struct cgroup *cgroup, const char *path)
{
	struct lm_probe_state *state;
	unsigned long flags;

	if (!IS_ENABLED(CONFIG_CGROUPS) || !lm_cgroup_is_charged(cgroup) || !lm_probe_enter(&flags))
		return;

	/* This is a full barrier, so either this sees a new filter's paths or that sees the cgroup. */
	lm_cgroup_add(cgroup);
	lm_for_each_active(state)
		lm_filter_cgroup_made(state->filter, cgroup, path);
	lm_probe_leave(flags);
}

void lm_event_cgroup_removed(struct cgroup *cgroup)
{
	struct lm_probe_state *state;
	unsigned long flags;

	if (!IS_ENABLED(CONFIG_CGROUPS) || !lm_probe_enter(&flags))
		return;

	/* Whoever stores the cgroup after the loads below will then see that it is removed. */
	smp_mb();
	lm_cgroup_note_removal(cgroup);
	lm_for_each_active(state)
		lm_filter_cgroup_removed(state->filter, cgroup);
	lm_probe_leave(flags);
}
