/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells whether a wait is a task's or an interrupt's. Probe context, with preemption off.
 * Its only state is per-CPU.
 *
 * An x86 kprobe that cannot use ftrace runs in a breakpoint trap, which the kernel counts
 * as an NMI. So a handler that knows that it was called by a task says so here.
 */
#ifndef LM_PROBE_CONTEXT_H
#define LM_PROBE_CONTEXT_H

#include <linux/percpu.h>
#include <linux/preempt.h>

/* The interrupt depth of such a trap, or 0. A real NMI on top of it has a greater depth. */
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
