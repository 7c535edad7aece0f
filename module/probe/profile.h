/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a task was doing during some period, as a few activities and their weights. Probe
 * context, though process context uses it too. It touches only what its caller gives it.
 */
#ifndef LM_PROBE_PROFILE_H
#define LM_PROBE_PROFILE_H

#include "util/key.h"

#define LM_PROFILE_PARTS 3

/* A state and a stack. The frame after the last, if there is room for one, is 0. */
struct lm_activity {
	u8 state;
	u8 depth;
	struct lm_frame frames[LOCKMON_HOLDER_DEPTH];
};

/* A zeroed profile is empty. Weights are in microseconds. */
struct lm_profile {
	unsigned int count;
	struct {
		u32 weight;
		struct lm_activity activity;
	} parts[LM_PROFILE_PARTS];
};

static inline void lm_activity_set_depth(struct lm_activity *activity, unsigned int depth)
{
	activity->depth = depth;
	if (depth < LOCKMON_HOLDER_DEPTH)
		activity->frames[depth].value = 0;
}

static inline bool lm_activity_equal(const struct lm_activity *a, const struct lm_activity *b)
{
	return a->state == b->state && a->depth == b->depth &&
	       !memcmp(a->frames, b->frames, a->depth * sizeof(*a->frames));
}

/* Adds @ns of @activity. If there are too many, the lightest is put down to a similar one. */
void lm_profile_add(struct lm_profile *profile, const struct lm_activity *activity, u64 ns);

#endif /* LM_PROBE_PROFILE_H */
