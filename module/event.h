/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What happens when a probe fires, whichever source it comes from.
 *
 * Events run with interrupts off and the CPU marked busy. So only an NMI can break
 * in, and it backs off; and an IPI can never land in the middle of one, which is
 * how tables change hands and recorders leave, with no barrier in any probe.
 */
#ifndef LM_EVENT_H
#define LM_EVENT_H

#include "recorder.h"

/* Process context, serialised by the caller. Start comes before any probe is attached. */
int lm_events_start(void);
void lm_events_stop(void);
/* Call whenever code comes or goes, serialised with the two above. */
void lm_events_forget_code(void);
void lm_events_add(struct lm_recorder *recorder);
/* No event uses @recorder once this returns. */
void lm_events_remove(struct lm_recorder *recorder);

/*
 * Process context. Counts the waits that have ended on @cpu and exchanges its tables
 * for @empty. Returns NULL, having disturbed nothing, if it has nothing to give.
 */
struct lm_table *lm_events_take_table(struct lm_recorder *recorder, unsigned int cpu,
				      struct lm_table *empty);

/* The rest are for probes, in any context. */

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

/*
 * While every capture has a filter, most events are of no concern to any of them.
 * These find that out for much less than the functions above. For tracepoints only.
 */
extern bool lm_events_are_filtered;
void lm_event_begin_if_wanted(unsigned long lock, enum lockmon_type type, struct lm_origin origin);
void lm_event_mutex_sleep_if_wanted(unsigned long lock);
void lm_event_end_if_wanted(unsigned long lock, int error);

#endif /* LM_EVENT_H */
