/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells whether a wait is a task's or an interrupt's. Probe context, with preemption off.
 * Its only state is per-CPU.
 *
 * Some handlers run in an interrupt, but report the wait of the code that was interrupted.
 * One is the timer's. Another is an x86 kprobe that cannot use ftrace: it runs in a
 * breakpoint trap, which the kernel counts as an NMI. Such a handler says so here.
 */
#ifndef LM_PROBE_CONTEXT_H
#define LM_PROBE_CONTEXT_H

#include <linux/percpu.h>
#include <linux/preempt.h>

/* The hardirq_count() of that handler, or 0. An NMI on top of it has a greater one. */
DECLARE_PER_CPU(unsigned int, lm_trap_depth);

static inline void lm_context_enter_trap(void)
{
	raw_cpu_write(lm_trap_depth, hardirq_count());
}

static inline void lm_context_leave_trap(void)
{
	raw_cpu_write(lm_trap_depth, 0);
}

/* Whether the wait belongs to a hardware interrupt or an NMI. */
static __always_inline bool lm_in_hardirq(void)
{
	return hardirq_count() != raw_cpu_read(lm_trap_depth);
}

static __always_inline bool lm_in_task(void)
{
	return likely(in_task()) || (!lm_in_hardirq() && !in_serving_softirq());
}

#endif /* LM_PROBE_CONTEXT_H */
