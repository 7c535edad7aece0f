/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Wrappers for the slow paths of spinning locks; source/spinwrap.h says why they are
 * needed. Probe context. Their only state is per-CPU, and preemption is off throughout.
 */
#ifndef LM_PROBE_HANDLER_SPINWRAP_H
#define LM_PROBE_HANDLER_SPINWRAP_H

#include "compat/kprobes.h"

/* The kprobe handler for each slow path. Only those that this kernel has are defined. */
int lm_divert_native_queued_spin_lock_slowpath(struct kprobe *probe, struct pt_regs *regs);
int lm_divert___pv_queued_spin_lock_slowpath(struct kprobe *probe, struct pt_regs *regs);
int lm_divert_queued_spin_lock_slowpath(struct kprobe *probe, struct pt_regs *regs);
int lm_divert_queued_read_lock_slowpath(struct kprobe *probe, struct pt_regs *regs);
int lm_divert_queued_write_lock_slowpath(struct kprobe *probe, struct pt_regs *regs);

#endif /* LM_PROBE_HANDLER_SPINWRAP_H */
