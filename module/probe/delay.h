/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Injected delay (-J), which makes a lock be held for longer, to show what that would
 * cost. A deadline and a budget protect the host, and no request can change them.
 *
 * Probe context; no locks. The probe state owns the list of delays, and all CPUs
 * share the budget atomically.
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

/* Returns the delay for @lock, or 0, and charges it to the budget. */
u64 lm_delay_due(const struct lm_delays *delays, unsigned long lock, u64 now);
/* Busy-waits for what lm_delay_due() gave. */
void lm_delay_serve(u64 ns);

#endif /* LM_PROBE_DELAY_H */
