// SPDX-License-Identifier: GPL-2.0
#include "compat/sched.h"
#include "probe/naming/function.h"
#include "probe/naming/search.h"
#include "probe/peek.h"
#include "probe/sleep.h"
#include "probe/staged.h"
#include "probe/wait.h"
#include "probe/woken.h"

/**
 * struct sleep - what the current task is about to sleep for
 * @type: the lock's type, or LOCKMON_TYPE_BLOCKED_MISC
 * @depth: how many frames of the stack are in the CPU's buffer
 * @first: the slow path's place among them. The frames before it are not kept.
 * @place: its place in the lock's queue
 */
struct sleep {
	enum lockmon_type type;
	unsigned int depth;
	unsigned int first;
	struct lm_queued place;
};

/* Whether the capture counts the sleeps that are for no known lock. */
static bool wants_other_sleeps(const struct lm_filter *filter)
{
	return filter->types & LOCKMON_SLEEP_TYPES && !filter->events_only && !filter->nr_ranges &&
	       !filter->has_classes;
}

/* Finds the lock. Returns false if this capture learns of such waits in another way. */
static noinline bool find_lock(const struct lm_probe_state *state, struct sleep *sleep,
			       struct lm_stack_start start)
{
	bool taken = lm_probe_state_takes(state, sleep->type, LM_BY_SCHEDULER);
	/* Unlike its queue, a percpu-rwsem's grace period and its readers have no hook. */
	bool has_no_hook = sleep->type == LOCKMON_TYPE_PCPU_SEM_WRITE && !state->filter->events_only &&
			   lm_types_have(state->filter->types, sleep->type);
	/* The scheduler may not have saved every register, so search the probe's frames too. */
	unsigned long sp = IS_ENABLED(CONFIG_X86_64) ? lm_stack_start_sp(start) :
						       (unsigned long)__builtin_frame_address(0);

	if (!taken && !has_no_hook)
		return false;
	sleep->place = lm_queue_find_own(sp, sleep->type, raw_cpu_ptr(state->cpu)->frames[sleep->first]);
	if (sleep->place.lock || sleep->type != LOCKMON_TYPE_PCPU_SEM_WRITE)
		return taken;
	/* Any entry that was found is in the queue of those who wait for the grace period. */
	sleep->place = (struct lm_queued){ .lock = lm_search_percpu_rwsem(current, sp).lock };
	return has_no_hook;
}

/* This is state->depth if the capture counts sleeps that are for no lock. */
static __always_inline unsigned int frames_to_inspect(const struct lm_probe_state *state)
{
	return max_t(unsigned int, state->depth, LM_SLEEP_DEPTH);
}

/* Returns false if the sleep is none of this capture's business. */
static __always_inline bool inspect(const struct lm_probe_state *state, struct lm_probe_cpu *cpu,
				    struct sleep *sleep, struct lm_stack_start start)
{
	*sleep = (struct sleep){};
	sleep->depth = lm_stack_save(cpu->frames, frames_to_inspect(state), start, cpu->scratch);
	sleep->type = lm_find_sleep_path(cpu->frames, sleep->depth, &sleep->first);
	return sleep->type == LOCKMON_TYPE_BLOCKED_MISC || find_lock(state, sleep, start);
}

/* Returns the flags for a lock's waiter, or 0 if the capture does not follow this wait. */
static u8 flags_for_lock(const struct lm_probe_state *state, const struct sleep *sleep,
			 unsigned int task_state)
{
	const struct lm_filter *filter = state->filter;
	unsigned long lock = sleep->place.lock;
	bool queued = sleep->place.entry && lock;
	u8 flags = LM_WAITER_ASLEEP | LM_WAITER_SLEPT | (queued ? LM_WAITER_QUEUED : 0);

	if (sleep->type == LOCKMON_TYPE_SEMAPHORE && task_state & TASK_INTERRUPTIBLE &&
	    lm_may_idle_on_semaphore(current) && !filter->events_only)
		return 0;
	if (!lm_filter_wants_lock(filter, lock, sleep->type))
		return 0;
	if (lm_types_have(filter->types, sleep->type) && lm_filter_wants_context(filter))
		return flags;
	return queued && state->holders ? flags | LM_WAITER_HOLDER_ONLY : 0;
}

static __always_inline void copy_stack(const struct lm_probe_state *state, struct lm_probe_cpu *cpu,
				       struct lm_key *key, const struct sleep *sleep,
				       struct lm_stack_start start)
{
	unsigned int depth = sleep->depth;

	if (sleep->type != LOCKMON_TYPE_BLOCKED_MISC) {
		if (depth == frames_to_inspect(state) && depth < sleep->first + state->lock_depth)
			depth = lm_stack_save(cpu->frames, sleep->first + state->lock_depth, start,
					      cpu->scratch);
		depth = min(depth - min(depth, sleep->first), state->lock_depth);
	}
	memcpy(key->frames, cpu->frames + sleep->first, depth * sizeof(*key->frames));
	lm_key_set_depth(key, depth);
}

static void begin(struct lm_probe_state *state, struct lm_stack_start start, unsigned int task_state)
{
	struct lm_probe_cpu *cpu = raw_cpu_ptr(state->cpu);
	unsigned long sp = lm_stack_start_sp(start);
	struct lm_waiter *waiter;
	struct sleep sleep;
	u8 flags = 0;
	u64 now;

	if (!inspect(state, cpu, &sleep, start) ||
	    (lm_woken_wait(cpu) && lm_woken_resume(state, sleep.place, sp)))
		return;
	if (sleep.type != LOCKMON_TYPE_BLOCKED_MISC)
		flags = flags_for_lock(state, &sleep, task_state);
	else if (!(task_state & TASK_INTERRUPTIBLE) && wants_other_sleeps(state->filter) &&
		 (!state->filter->has_more || lm_filter_wants_context(state->filter)))
		flags = LM_WAITER_ASLEEP;
	if (!flags)
		return;
	now = lm_event_time();
	lm_wait_count_ended(state, cpu);
	waiter = lm_wait_claim(state, cpu, LM_WAIT_SLEEPS);
	if (unlikely(!waiter)) {
		if (!(flags & LM_WAITER_HOLDER_ONLY))
			this_cpu_inc(state->cpu->lost[LOCKMON_LOST_WAITERS]);
		return;
	}
	copy_stack(state, cpu, &waiter->key, &sleep, start);
	lm_wait_fill_indirect(state, cpu, waiter, sleep.place.lock, sleep.type, flags, now);
	waiter->asleep.switches = lm_task_switches(current);
	waiter->asleep.offset = (flags & LM_WAITER_QUEUED ? sleep.place.entry : sp) -
				(unsigned long)task_stack_page(current);
	waiter->asleep.state = task_state;
	/* Pairs with lm_waiter_copy(). */
	smp_store_release(&waiter->began, now);
}

static noinline void note_staged(const struct lm_probe_state *state, struct lm_stack_start start)
{
	struct sleep sleep;

	if (inspect(state, raw_cpu_ptr(state->cpu), &sleep, start) && sleep.place.entry)
		lm_staged_note(sleep.place.lock, sleep.type, LM_BY_SCHEDULER);
}

/* A capture of holders follows other tasks' waits too, to see who gets the lock. */
static __always_inline bool may_follow_current(const struct lm_probe_state *state)
{
	return !state->filter->has_more || lm_filter_wants_context(state->filter) ||
	       (state->holders && state->types_by[LM_BY_SCHEDULER]) ||
	       lm_woken_wait(raw_cpu_ptr(state->cpu));
}

void lm_sleep_begin_if_locking(struct lm_stack_start start)
{
	struct lm_probe_state *state;
	struct lm_probe_cpu *cpu;

	if (!lm_probe_claim())
		return;
	/* Any capture's buffers will do. */
	lm_for_each_active(state) {
		cpu = raw_cpu_ptr(state->cpu);
		lm_peek_learn(cpu->frames, lm_stack_save(cpu->frames, LM_NAMING_DEPTH, start,
							 cpu->scratch), start);
		break;
	}
	lm_probe_unclaim();
	lm_sleep_begin(start, TASK_INTERRUPTIBLE);
}

void lm_sleep_begin(struct lm_stack_start start, unsigned int task_state)
{
	struct lm_probe_state *state;

	if (!lm_probe_claim())
		return;
	lm_for_each_active(state) {
		if (!state->watches_sleeps)
			continue;
		if (unlikely(lm_is_staging(current)))
			note_staged(state, start);
		/* If the task has a wait, it is asleep for that lock, and the time is counted. */
		else if (may_follow_current(state) && !lm_waiter_find_any(&state->waiters, current))
			begin(state, start, task_state);
	}
	lm_probe_unclaim();
}

/* Some drivers' threads wait for work in down_interruptible(). That is not contention. */
void lm_sleep_idle(void)
{
	struct lm_probe_state *state;

	lm_for_each_active(state) {
		struct lm_waiter *waiter = lm_waiter_find_any(&state->waiters, current);

		if (unlikely(waiter) && waiter->key.type == LOCKMON_TYPE_SEMAPHORE &&
		    !state->filter->events_only) {
			lm_wait_note_closed(state, waiter);
			lm_waiter_release(&state->waiters, waiter);
		}
	}
}

void lm_sleep_end(const struct task_struct *task)
{
	struct lm_probe_state *state;

	if (!lm_probe_claim())
		return;
	lm_for_each_active(state) {
		struct lm_waiter *waiter = lm_waiter_find_any(&state->waiters, task);

		if (!waiter || !(waiter->flags & LM_WAITER_ASLEEP))
			continue;
		lm_wait_note_closed(state, waiter);
		/* Tracepoints do not fire on a CPU that is offline, so a switch can be missed. */
		if (unlikely(waiter->asleep.switches != (u32)lm_task_switches(task))) {
			this_cpu_inc(state->cpu->lost[LOCKMON_LOST_MISSED]);
			lm_waiter_release(&state->waiters, waiter);
		} else {
			lm_woken_end(state, waiter, task);
		}
	}
	lm_probe_unclaim();
}
