/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LM_CLOCK_H
#define LM_CLOCK_H

#include <linux/ktime.h>

/* Safe in NMIs and inside the timekeeper, and comparable between CPUs. */
static __always_inline u64 lm_now(void)
{
	return ktime_get_mono_fast_ns();
}

#endif /* LM_CLOCK_H */
