/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decides when to drain a temporary capture. If the module's store fills up, it merges rows
 * and detail is lost. But draining often is expensive, because each drain sends every row
 * and name again. So while the store has room, drains are far apart, and in between the
 * tool only polls how many rows the store holds.
 */
#ifndef LOCKMON_QUERY_PACE_H
#define LOCKMON_QUERY_PACE_H

#include "util/util.h"

enum pace_kind {
	PACE_SAMPLES,	/* drain often, as the module has few buffers for user stacks */
	PACE_FREQUENT,	/* drain often, as a poll may miss enough rows to fill the store */
	PACE_POLLING,	/* drain rarely, and poll in between */
};

struct pace {
	uint64_t period;
	uint64_t longest;
	uint64_t drain_at;
	size_t capacity;
};

/* @capacity is the number of rows that the store can hold. */
void pace_start(struct pace *pace, enum pace_kind kind, size_t capacity, uint64_t now);
/* Returns when to wake next. If that is before ->drain_at, a poll is enough. */
uint64_t pace_next(const struct pace *pace, uint64_t now);
/* Whether a store with @rows in it should be drained now. */
bool pace_is_filling(const struct pace *pace, size_t rows);
/* Adjusts the period after a drain that returned @rows. */
void pace_drained(struct pace *pace, size_t rows, uint64_t now);

#endif
