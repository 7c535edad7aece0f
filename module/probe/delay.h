/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Injected delay, which makes a lock's holds longer to show what that would cost.
 * A deadline and a budget, both beyond a requester's reach, keep the host alive.
 */
#ifndef LM_PROBE_DELAY_H
#define LM_PROBE_DELAY_H

#include <linux/time64.h>

#include "uapi/lockmon.h"

#define LM_DELAY_LIFETIME_NS (600 * NSEC_PER_SEC)

struct lm_delays {
	u64 deadline;
	unsigned int count;
	struct lockmon_delay terms[LOCKMON_MAX_TERMS];
};

/* For probes, with interrupts off: the delay for @lock, charged to this CPU. */
u64 lm_delay_due(const struct lm_delays *delays, unsigned long lock, u64 now);
/* Busy-waits for what lm_delay_due() gave. */
void lm_delay_serve(u64 ns);

#endif /* LM_PROBE_DELAY_H */
