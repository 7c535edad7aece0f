/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Copies the waits that are in progress, while probes on other CPUs go on changing them.
 * Process context. The caller owns the list, and holds a reference to the capture; no
 * lock is needed.
 */
#ifndef LM_CAPTURE_IN_PROGRESS_H
#define LM_CAPTURE_IN_PROGRESS_H

#include "probe/state.h"
#include "scan/scan.h"

struct lm_in_progress_wait {
	const struct lm_waiter *original;
	struct lm_waiter copy;
};

struct lm_in_progress {
	u8 *waits;
	size_t stride;
	unsigned int count;
	unsigned int room;
};

/* Free the list with lm_in_progress_free(), even if this fails. */
int lm_in_progress_collect(struct lm_in_progress *list, const struct lm_probe_state *state);
void lm_in_progress_free(struct lm_in_progress *list);
/* Removes the waits that have ended since. Returns when the oldest of those began, or U64_MAX. */
u64 lm_in_progress_prune(struct lm_in_progress *list);
/* Tells @scan of the waits in progress that the capture counts. */
int lm_in_progress_add_to_scan(struct lm_scan *scan, const struct lm_probe_state *state);

static inline struct lm_in_progress_wait *lm_in_progress_at(const struct lm_in_progress *list,
							    unsigned int index)
{
	return (struct lm_in_progress_wait *)(list->waits + index * list->stride);
}

#endif /* LM_CAPTURE_IN_PROGRESS_H */
