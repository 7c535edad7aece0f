/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Samples the spinning that no hook reports: for an rwsem, for a spinlock by its first waiter
 * and, where the scheduler is the source, for a mutex. Once in each period of the timer tick,
 * it looks at the code that the timer interrupted. The cost therefore does not depend on
 * the number of waits.
 *
 * Probe context, in a timer's interrupt. Its own state is per-CPU.
 */
#ifndef LM_PROBE_SAMPLE_H
#define LM_PROBE_SAMPLE_H

#include <linux/percpu.h>

/* When this CPU's next sample is due, on CLOCK_MONOTONIC. */
DECLARE_PER_CPU(u64, lm_sample_due);

/* Takes a sample, if one is due. Call it in a timer's hard interrupt. */
void lm_sample(void);

#endif /* LM_PROBE_SAMPLE_H */
