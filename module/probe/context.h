/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whether a wait is a task's or an interrupt's. For probes, with preemption off.
 *
 * Where an x86 kprobe cannot ride on ftrace, it runs in a breakpoint trap, which the
 * kernel counts as an NMI. A probe that knows a task to be behind the trap says so.
 */
#ifndef LM_PROBE_CONTEXT_H
#define LM_PROBE_CONTEXT_H

#include <linux/percpu.h>
#include <linux/preempt.h>

/* The interrupt depth of such a trap, or 0. A true NMI on top of it is deeper. */
DECLARE_PER_CPU(unsigned int, lm_trap_depth);

static inline void lm_context_enter_task_probe(void)
{
	raw_cpu_write(lm_trap_depth, hardirq_count());
}

static inline void lm_context_leave_task_probe(void)
{
	raw_cpu_write(lm_trap_depth, 0);
}

static __always_inline bool lm_in_task(void)
{
	return likely(in_task()) || (in_nmi() && hardirq_count() == raw_cpu_read(lm_trap_depth));
}

#endif /* LM_PROBE_CONTEXT_H */
