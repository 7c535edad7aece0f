/* SPDX-License-Identifier: GPL-2.0 */
/* What is done with the stalls of a snapshot. */
#ifndef LOCKMON_MODEL_STALL_H
#define LOCKMON_MODEL_STALL_H

#include "model/snapshot.h"

/* A snapshot keeps the longest of any more than this. */
#define STALLS_MAX 100000

static inline uint64_t stall_end(const struct stall *stall)
{
	return capped_sum(stall->began, stall->duration);
}

static inline bool stall_has_culprit(const struct stall *stall)
{
	return stall->culprit.key.holder.kind == LOCKMON_ACTOR_TASK;
}

static inline bool stall_is_long(const struct stall *stall)
{
	return stall->duration >= LOCKMON_LONG_STALL_NS;
}

static inline bool stall_is_same(const struct stall *a, const struct stall *b)
{
	return a->capture_id == b->capture_id && a->id == b->id;
}

/* Keeps only the latest copy of each stall, and puts them in order. */
void stalls_tidy(struct stalls *stalls);
/* Keeps those for which @keep returns true. */
void stalls_retain(struct stalls *stalls, bool (*keep)(void *context, const struct stall *stall),
		   void *context);
/* Returns a copy of the @limit longest, oldest first. The caller frees its items. */
struct stalls stalls_longest(const struct stalls *stalls, size_t limit);
/* Reduces a read of a capture's log to what has changed since the @earlier one. */
void stalls_subtract(struct stalls *stalls, const struct stalls *earlier);

#endif
