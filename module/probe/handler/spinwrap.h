/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Wrappers for the slow paths of spinning locks; source/spinwrap.h says why they are
 * needed. Probe context. They take no locks, and preemption is off throughout.
 */
#ifndef LM_PROBE_HANDLER_SPINWRAP_H
#define LM_PROBE_HANDLER_SPINWRAP_H

#include <linux/irq_work.h>

#include "compat/kprobes.h"

/* A handler that has to leave a wait alone, for another tool's sake, raises this and queues @work. */
struct lm_spinwrap_alarm {
	int is_raised;
	struct irq_work work;
};

extern struct lm_spinwrap_alarm lm_spinwrap_alarm;

/* The kprobe handler for each slow path. Only those that this kernel has are defined. */
int lm_divert_native_queued_spin_lock_slowpath(struct kprobe *probe, struct pt_regs *regs);
int lm_divert___pv_queued_spin_lock_slowpath(struct kprobe *probe, struct pt_regs *regs);
int lm_divert_queued_spin_lock_slowpath(struct kprobe *probe, struct pt_regs *regs);
int lm_divert_queued_read_lock_slowpath(struct kprobe *probe, struct pt_regs *regs);
int lm_divert_queued_write_lock_slowpath(struct kprobe *probe, struct pt_regs *regs);

#endif /* LM_PROBE_HANDLER_SPINWRAP_H */
