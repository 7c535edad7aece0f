/* SPDX-License-Identifier: GPL-2.0 */
/* What happens when a probe fires, whichever source it comes from. Any context. */
#ifndef LM_PROBE_EVENT_H
#define LM_PROBE_EVENT_H

#include "probe/active.h"

/* For the types that lm_type_spins(). */
void lm_event_spin_begin(unsigned long lock, enum lockmon_type type, struct lm_origin origin);
/* For the others. A mutex waiter begins by spinning, and may begin again. */
void lm_event_begin(unsigned long lock, enum lockmon_type type, struct lm_origin origin);
/* A mutex waiter stops spinning. A @lock of 0 is whichever the task waits for. */
void lm_event_mutex_sleep(unsigned long lock);
/* @error is not 0 if the waiter gave up. */
void lm_event_end(unsigned long lock, int error);
void lm_event_release(unsigned long lock, struct lm_origin origin);
void lm_event_fork(const struct task_struct *parent, const struct task_struct *child);
void lm_event_cgroup_removed(struct cgroup *cgroup, const char *path);

/* The rest are shortcuts, for tracepoints only. */

/* As lm_event_begin(), where @state is plain and is the only one to want the wait. */
void lm_event_begin_fast(unsigned long lock, enum lockmon_type type, struct lm_origin origin,
			  struct lm_probe_state *state);
/*
 * While lm_active_is_filtered, most events are of no concern to any capture.
 * These find that out for much less than the functions above.
 */
void lm_event_begin_if_wanted(unsigned long lock, enum lockmon_type type, struct lm_origin origin);
void lm_event_mutex_sleep_if_wanted(unsigned long lock);
void lm_event_end_if_wanted(unsigned long lock, int error);

#endif /* LM_PROBE_EVENT_H */
