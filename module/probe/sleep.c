// SPDX-License-Identifier: GPL-2.0
#include "compat/sched.h"
#include "probe/naming/function.h"
#include "probe/naming/search.h"
#include "probe/sleep.h"
#include "probe/wait.h"

/* Whether the capture counts the sleeps that are for no known lock. */
static bool wants_other_sleeps(const struct lm_filter *filter)
{
	return filter->types & LOCKMON_SLEEP_TYPES && !filter->nr_ranges && !filter->has_classes;
}

/* Returns the frame of percpu_down_write() among the first of @depth @frames, or 0. */
static unsigned long find_percpu_writer(const struct lm_frame *frames, unsigned int depth)
{
	const struct lm_frame *end = frames + min_t(unsigned int, depth, LM_SLEEP_DEPTH);

	for (; frames < end; frames++)
		if (unlikely(lm_is_in_function(frames->value, LM_PERCPU_DOWN_WRITE)))
			return frames->value;
	return 0;
}

/* Fills in @waiter, except for its time. Returns false if the capture does not want it. */
static bool describe(struct lm_probe_state *state, struct lm_probe_cpu *cpu,
		     struct lm_waiter *waiter, struct lm_stack_start start)
{
	struct lm_frame *frames = waiter->key.frames;
	unsigned int depth = lm_stack_save(frames, state->depth, start, cpu->scratch);
	unsigned long writer = find_percpu_writer(frames, depth), lock = 0;
	enum lockmon_type type = LOCKMON_TYPE_BLOCKED_MISC;

	/* A percpu-rwsem reports no wait for its grace period or its readers, but it is one. */
	if (unlikely(writer)) {
		type = LOCKMON_TYPE_PCPU_SEM_WRITE;
		if (!lm_types_have(state->filter->types, type))
			return false;
		lock = lm_search_percpu_rwsem().lock;
		if (!lm_filter_wants_lock(state->filter, lock, type))
			return false;
		depth = lm_stack_save_by_kernel(frames, state->lock_depth, writer, cpu->scratch);
	} else if (!wants_other_sleeps(state->filter)) {
		return false;
	}
	lm_key_set_depth(&waiter->key, depth);
	lm_wait_fill_indirect(state, cpu, waiter, lock, type, LM_WAITER_ASLEEP);
	waiter->switches = lm_task_switches(current);
	return true;
}

static void begin(struct lm_probe_state *state, struct lm_stack_start start)
{
	struct lm_probe_cpu *cpu = raw_cpu_ptr(state->cpu);
	u64 now = lm_event_time();
	struct lm_waiter *waiter;

	lm_wait_count_ended(state, cpu);
	waiter = lm_waiter_claim(&state->waiters);
	if (unlikely(!waiter)) {
		if (wants_other_sleeps(state->filter))
			this_cpu_inc(state->cpu->lost[LOCKMON_LOST_WAITERS]);
	} else if (describe(state, cpu, waiter, start)) {
		/* Pairs with lm_waiter_copy(). */
		smp_store_release(&waiter->began, now);
	} else {
		lm_waiter_release(&state->waiters, waiter);
	}
}

void lm_sleep_begin(struct lm_stack_start start)
{
	struct lm_probe_state *state;
	unsigned long flags;

	if (!lm_probe_enter(&flags))
		return;
	/* If the task already has a wait, it is asleep for that lock, and the time is counted. */
	lm_for_each_active(state)
		if (state->watches_sleeps &&
		    (!state->filter->has_more || lm_filter_wants_context(state->filter)) &&
		    !lm_waiter_find_any(&state->waiters, current))
			begin(state, start);
	lm_probe_leave(flags);
}

/* Some drivers' threads wait for work in down_interruptible(). That is not contention. */
void lm_sleep_idle(void)
{
	struct lm_probe_state *state;

	lm_for_each_active(state) {
		struct lm_waiter *waiter = lm_waiter_find_any(&state->waiters, current);

		if (unlikely(waiter) && waiter->key.type == LOCKMON_TYPE_SEMAPHORE &&
		    !state->filter->events_only)
			lm_waiter_release(&state->waiters, waiter);
	}
}

void lm_sleep_end(const struct task_struct *task)
{
	struct lm_probe_state *state;
	unsigned long flags;

	if (!lm_probe_enter(&flags))
		return;
	lm_for_each_active(state) {
		struct lm_waiter *waiter = lm_waiter_find_any(&state->waiters, task);

		if (!waiter || !(waiter->flags & LM_WAITER_ASLEEP))
			continue;
		/* Tracepoints do not fire on a CPU that is offline, so a switch can be missed. */
		if (unlikely(waiter->switches != lm_task_switches(task))) {
			this_cpu_inc(state->cpu->lost[LOCKMON_LOST_MISSED]);
			lm_waiter_release(&state->waiters, waiter);
		} else if (lm_wait_end(state, waiter, 0)) {
			lm_account_ended(state, raw_cpu_ptr(state->cpu));
		}
	}
	lm_probe_leave(flags);
}
