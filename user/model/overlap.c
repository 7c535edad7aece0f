// SPDX-License-Identifier: GPL-2.0
#include "model/overlap.h"

/* Each snapshot computes the start time from two clocks, so the results differ slightly. */
#define START_TOLERANCE (100 * NSEC_PER_MSEC)

static bool is_same_capture(const struct origin *a, const struct origin *b)
{
	if (a->capture != b->capture || a->host != b->host || a->kernel != b->kernel ||
	    a->merged != b->merged)
		return false;
	if (a->capture_id && b->capture_id)
		return a->capture_id == b->capture_id;
	/* Files of release 0.1.0 have no id. Temporary captures may have started together. */
	return a->capture && a->started &&
	       MAX(a->started, b->started) - MIN(a->started, b->started) <= START_TOLERANCE;
}

enum overlap overlap_of(const struct period *first, const struct period *second)
{
	const struct origin *a = &first->origin, *b = &second->origin;
	uint64_t a_end = a->offset + first->duration, b_end = b->offset + second->duration;
	bool first_covers = a->offset <= b->offset && a_end >= b_end;
	bool second_covers = b->offset <= a->offset && b_end >= a_end;

	if (!is_same_capture(a, b) || a_end <= b->offset || b_end <= a->offset)
		return OVERLAP_NONE;
	if (a->filters != b->filters)
		return OVERLAP_PARTIAL;
	if (first_covers)
		return second_covers ? OVERLAP_SAME : OVERLAP_FIRST_COVERS;
	return second_covers ? OVERLAP_SECOND_COVERS : OVERLAP_PARTIAL;
}
