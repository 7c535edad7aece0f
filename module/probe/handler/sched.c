// SPDX-License-Identifier: GPL-2.0
#include "compat/sched.h"
#include "probe/event.h"
#include "probe/handler/sched.h"
#include "probe/peek.h"
#include "probe/sample.h"
#include "probe/sleep.h"
#include "probe/timeline.h"

/* This must be inline, for a saved stack to start in the scheduler. */
static __always_inline void on_switch(bool preempt, const struct task_struct *prev,
				      struct task_struct *next, unsigned int state)
{
	/* A task can be preempted after it has set its state, and before it goes to sleep. */
	if (!preempt) {
		if (lm_state_is_blocked(state)) {
			if (lm_sleep_may_begin())
				lm_sleep_begin(LM_STACK_START_HERE, state);
		} else if (state & TASK_INTERRUPTIBLE) {
			if (unlikely(lm_may_idle_on_semaphore(prev)))
				lm_sleep_idle();
			if (READ_ONCE(lm_active_watches_locks) &&
			    lm_peek_may_be_locking(LM_STACK_START_HERE))
				lm_sleep_begin_if_locking(LM_STACK_START_HERE);
		}
	}
	if (lm_active_wants_timelines())
		lm_timeline_switch(prev, preempt ? TASK_RUNNING : state, next);
	if (lm_sleep_may_end(next))
		lm_sleep_end(next);
}

void lm_on_switch(void *data, bool preempt, struct task_struct *prev, struct task_struct *next)
{
	on_switch(preempt, prev, next, lm_task_state(prev));
}

void lm_on_switch_with_state(void *data, bool preempt, struct task_struct *prev,
			     struct task_struct *next, unsigned int prev_state)
{
	on_switch(preempt, prev, next, prev_state);
}

void lm_on_waking(void *data, struct task_struct *task)
{
	if (lm_event_waking_matters(task))
		lm_event_waking(task, LM_STACK_START_HERE);
}

/* @now is on the timer's own clock, which is never behind CLOCK_MONOTONIC. */
static __always_inline void on_timer(ktime_t now)
{
	/* Some timers run in a softirq, which has interrupted nothing in particular. */
	if (unlikely(now >= raw_cpu_read(lm_sample_due)) && hardirq_count())
		lm_sample();
}

void lm_on_timer(void *data, struct hrtimer *timer, ktime_t *now)
{
	on_timer(*now);
}

void lm_on_timer_by_value(void *data, struct hrtimer *timer, ktime_t now)
{
	on_timer(now);
}
