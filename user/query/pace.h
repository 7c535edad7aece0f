/* SPDX-License-Identifier: GPL-2.0 */
/*
 * When to drain a temporary capture. A store that fills gives up detail, but each
 * drain sends every row and name afresh. So drains are far apart while the store
 * has room, and in between there are only glances at how full it is.
 */
#ifndef LOCKMON_QUERY_PACE_H
#define LOCKMON_QUERY_PACE_H

#include "util/util.h"

enum pace_kind {
	PACE_SAMPLES,	/* the module has few buffers for samples of user stacks */
	PACE_BLIND,	/* a glance may miss enough rows to fill the store */
	PACE_GLANCING,
};

struct pace {
	uint64_t period;
	uint64_t longest;
	uint64_t drain_at;
	size_t room;
};

/* @room is the rows that the store can hold. */
void pace_start(struct pace *pace, enum pace_kind kind, size_t room, uint64_t now);
/* The moment for the next drain or glance. Before ->drain_at, a glance will do. */
uint64_t pace_next(const struct pace *pace, uint64_t now);
/* Whether a glance that found @rows calls for a drain at once. */
bool pace_is_filling(const struct pace *pace, size_t rows);
/* After each drain, which brought @rows. */
void pace_drained(struct pace *pace, size_t rows, uint64_t now);

#endif
