/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What happens when a probe fires, whichever source it came from. Probe context. These
 * may be called with interrupts on, and turn them off themselves; see cpu_state.h. They
 * take no locks, and use the probe states on the active list.
 */
#ifndef LM_PROBE_EVENT_H
#define LM_PROBE_EVENT_H

#include "probe/active.h"

/* A wait begins for a lock of a type for which lm_type_spins() is true. */
void lm_event_spin_begin(unsigned long lock, enum lockmon_type type, struct lm_stack_start start,
			 enum lm_origin origin);
/* A wait begins for any other lock. A mutex waiter repeats this each time that it spins. */
void lm_event_begin(unsigned long lock, enum lockmon_type type, struct lm_stack_start start,
		    enum lm_origin origin);
/* A mutex waiter stops spinning. If @lock is 0, it is whichever the task is waiting for. */
void lm_event_mutex_sleep(unsigned long lock);
/* A wait ends, whichever origin began it. @error is not 0 if the waiter did not get the lock. */
void lm_event_end(unsigned long lock, int error);
/* A wait cannot be followed. Call this with preemption off. */
void lm_event_lost(unsigned long lock, enum lockmon_type type, enum lm_origin origin,
		   enum lockmon_loss reason);

/* @task is being woken. Call it only if lm_event_waking_matters(). */
void lm_event_waking(struct task_struct *task, struct lm_stack_start start);
void lm_event_release(unsigned long lock, struct lm_stack_start start);
void lm_event_fork(const struct task_struct *parent, const struct task_struct *child);
void lm_event_cgroup_made(struct cgroup *cgroup, const char *path);
void lm_event_cgroup_removed(struct cgroup *cgroup);

/* Returns false only if no capture of holders has @task as a waiter. */
static __always_inline bool lm_event_waking_matters(const struct task_struct *task)
{
	struct lm_probe_state *state;

	lm_for_each_active(state)
		if (state->holders && lm_waiter_may_exist_of(&state->waiters, task))
			return true;
	return false;
}

/* Returns false only if no capture of holders has seen a task spin for @lock. */
static __always_inline bool lm_event_release_matters(unsigned long lock)
{
	struct lm_probe_state *state;

	lm_for_each_active(state)
		if (state->holders && lm_holders_is_spun_for(state->holders, lock))
			return true;
	return false;
}

/* The rest are faster forms of those, which only tracepoint handlers may use. */

/* Like lm_event_begin(), if @state has ->fast_path set and no other state wants the wait. */
void lm_event_begin_fast(unsigned long lock, enum lockmon_type type, struct lm_stack_start start,
			 struct lm_probe_state *state);
/*
 * While lm_active_is_filtered is true, most events concern no capture. These find that
 * out before they turn interrupts off, which is much cheaper.
 */
void lm_event_begin_if_wanted(unsigned long lock, enum lockmon_type type,
			      struct lm_stack_start start);
void lm_event_mutex_sleep_if_wanted(unsigned long lock);
void lm_event_end_if_wanted(unsigned long lock, int error);

#endif /* LM_PROBE_EVENT_H */
