/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The functions that the tracepoints of the scheduler and of timers call. Probe context.
 * Some come in two forms, since the tracepoint's prototype depends on the kernel, and
 * source/tracepoint.c registers the one that fits.
 */
#ifndef LM_PROBE_HANDLER_SCHED_H
#define LM_PROBE_HANDLER_SCHED_H

#include <linux/hrtimer.h>
#include <linux/sched.h>

void lm_on_switch(void *data, bool preempt, struct task_struct *prev, struct task_struct *next);
void lm_on_switch_with_state(void *data, bool preempt, struct task_struct *prev,
			     struct task_struct *next, unsigned int prev_state);

void lm_on_waking(void *data, struct task_struct *task);

void lm_on_timer(void *data, struct hrtimer *timer, ktime_t *now);
void lm_on_timer_by_value(void *data, struct hrtimer *timer, ktime_t now);

#endif /* LM_PROBE_HANDLER_SCHED_H */
