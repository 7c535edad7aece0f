/* SPDX-License-Identifier: GPL-2.0 */
/* Copies of a recorder's waits in progress, taken from afar. Process context. */
#ifndef LM_UNFINISHED_H
#define LM_UNFINISHED_H

#include "recorder.h"

struct lm_unfinished_wait {
	const struct lm_waiter *original;
	struct lm_waiter copy;
};

struct lm_unfinished {
	u8 *waits;
	size_t stride;
	unsigned int count;
	unsigned int room;
};

/* Release with lm_unfinished_free(), even if it fails. */
int lm_unfinished_collect(struct lm_unfinished *list, const struct lm_recorder *recorder);
void lm_unfinished_free(struct lm_unfinished *list);
/* Drops those that have ended since, and returns whether there were any. */
bool lm_unfinished_prune(struct lm_unfinished *list);

static inline struct lm_unfinished_wait *lm_unfinished_at(const struct lm_unfinished *list,
							  unsigned int index)
{
	return (struct lm_unfinished_wait *)(list->waits + index * list->stride);
}

#endif /* LM_UNFINISHED_H */
