/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each CPU's own state, and how a probe gets the CPU to itself. Probe context.
 *
 * Between lm_probe_enter() and lm_probe_leave(), interrupts are off and the CPU is marked
 * busy. Only an NMI can break in, and its probe gives up when it sees the mark. The CPU
 * therefore owns this state, and its part of each capture, with no lock. An IPI cannot
 * arrive in the middle of a probe either, so process context uses IPIs to have waits counted
 * and to wait for probes to finish, and probes need no barriers for that.
 */
#ifndef LM_PROBE_CPU_STATE_H
#define LM_PROBE_CPU_STATE_H

#include <linux/irqflags.h>
#include <linux/percpu.h>

#include "probe/stopwatch.h"
#include "uapi/lockmon.h"
#include "util/origin.h"

/*
 * A task, a softirq, an interrupt and an NMI may all be spinning at once, and both a kprobe
 * and a tracepoint may report each.
 */
#define LM_MAX_SPINS 8

struct lm_spin {
	unsigned long lock;
	enum lockmon_type type;
	enum lm_origin origin;
};

/**
 * struct lm_cpu_state - what one CPU's probes keep, whichever captures are running
 * @busy: a probe is running here
 * @nr_spins: how many spinning waits are in progress here
 * @delay: nanoseconds of injected delay, to be served when this probe is over
 * @top: the innermost of those waits. Its lock is 0 if there is none.
 * @under: the ones that it interrupted
 *
 * Spinning waits nest strictly, so they form a stack, which is kept even for waits that no
 * capture wants. It is needed because the end of a wait does not say what type of lock it
 * was for, and a semaphore has the same address as its inner spinlock.
 */
struct lm_cpu_state {
	bool busy;
	unsigned int nr_spins;
	u64 delay;
	struct lm_spin top;
	struct lm_spin under[LM_MAX_SPINS];
};

DECLARE_PER_CPU_ALIGNED(struct lm_cpu_state, lm_cpu_state);

/* These two are for a probe that is always called with interrupts off. */
static __always_inline bool lm_probe_claim(void)
{
	if (unlikely(raw_cpu_read(lm_cpu_state.busy)))
		return false;
	raw_cpu_write(lm_cpu_state.busy, true);
	barrier();
	lm_stopwatch_start();
	return true;
}

static __always_inline void lm_probe_unclaim(void)
{
	lm_stopwatch_stop(LM_STRETCH_PROBE);
	barrier();
	raw_cpu_write(lm_cpu_state.busy, false);
}

/*
 * Call lm_probe_leave() only if this returns true. It does not use raw_local_irq_save(),
 * because the unwinder uses RCU and lockdep must know that interrupts are off.
 */
static __always_inline bool lm_probe_enter(unsigned long *flags)
{
	local_irq_save(*flags);
	if (likely(lm_probe_claim()))
		return true;
	local_irq_restore(*flags);
	return false;
}

static __always_inline void lm_probe_leave(unsigned long flags)
{
	lm_probe_unclaim();
	local_irq_restore(flags);
}

#endif /* LM_PROBE_CPU_STATE_H */
