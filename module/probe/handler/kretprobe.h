/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The handlers of the kretprobes on sleeping locks' slow paths. Probe context; they keep
 * nothing outside the kretprobe instance. source/kretprobe.c registers them.
 */
#ifndef LM_PROBE_HANDLER_KRETPROBE_H
#define LM_PROBE_HANDLER_KRETPROBE_H

#include <linux/kprobes.h>

/* Entry handlers. Each instance needs room for an unsigned long, the lock's address. */
int lm_begin_mutex(struct kretprobe_instance *instance, struct pt_regs *regs);
int lm_begin_read(struct kretprobe_instance *instance, struct pt_regs *regs);
int lm_begin_write(struct kretprobe_instance *instance, struct pt_regs *regs);
int lm_begin_semaphore(struct kretprobe_instance *instance, struct pt_regs *regs);
int lm_begin_rt_mutex(struct kretprobe_instance *instance, struct pt_regs *regs);
int lm_begin_percpu(struct kretprobe_instance *instance, struct pt_regs *regs);

/* Return handlers, by what the slow path returns. */
int lm_end_void(struct kretprobe_instance *instance, struct pt_regs *regs);
int lm_end_int(struct kretprobe_instance *instance, struct pt_regs *regs);
int lm_end_pointer(struct kretprobe_instance *instance, struct pt_regs *regs);

/* For schedule_preempt_disabled(), where a mutex waiter stops spinning and sleeps. */
int lm_on_mutex_sleep(struct kprobe *probe, struct pt_regs *regs);
/*
 * For __down_timeout(). A waiter that has no time to wait fails without sleeping, so this
 * reports it to the captures that learn of semaphores' waits from the scheduler.
 */
int lm_on_timed_semaphore(struct kprobe *probe, struct pt_regs *regs);
/* A post handler that does nothing; see lm_kprobe_may_be_optimised() for its use. */
void lm_kprobe_post_nothing(struct kprobe *probe, struct pt_regs *regs, unsigned long flags);

#endif /* LM_PROBE_HANDLER_KRETPROBE_H */
