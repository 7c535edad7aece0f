/* SPDX-License-Identifier: GPL-2.0 */
/*
 * In the test build only, times each stretch that lockmon runs with interrupts off. Probe context,
 * or any other with interrupts off. Each CPU owns its own start time.
 */
#ifndef LM_PROBE_STOPWATCH_H
#define LM_PROBE_STOPWATCH_H

#include <linux/percpu.h>
#include <linux/timex.h>

/* In cycles. The test build adds the time of its own checks to this, to leave that out. */
DECLARE_PER_CPU(cycles_t, lm_stopwatch_started);

enum lm_stretch { LM_STRETCH_PROBE, LM_STRETCH_SCAN, LM_STRETCHES };

void lm_stopwatch_note(enum lm_stretch stretch);

static __always_inline void lm_stopwatch_start(void)
{
	if (__is_defined(LM_VERIFY))
		raw_cpu_write(lm_stopwatch_started, get_cycles());
}

static __always_inline void lm_stopwatch_stop(enum lm_stretch stretch)
{
	if (__is_defined(LM_VERIFY))
		lm_stopwatch_note(stretch);
}

#endif /* LM_PROBE_STOPWATCH_H */
