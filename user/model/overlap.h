/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds out whether two snapshots hold the same waits. Reading a named capture does not
 * reset it, so each snapshot of it normally includes all the earlier ones.
 */
#ifndef LOCKMON_MODEL_OVERLAP_H
#define LOCKMON_MODEL_OVERLAP_H

#include "model/snapshot.h"

/* Which part of which capture a snapshot holds. */
struct period {
	struct origin origin;
	uint64_t duration;
};

enum overlap {
	OVERLAP_NONE,
	OVERLAP_SAME,
	OVERLAP_FIRST_COVERS,	/* the first holds every wait of the second, and more */
	OVERLAP_SECOND_COVERS,
	OVERLAP_PARTIAL,	/* they share some waits, and each may have others */
};

static inline struct period period_of(const struct snapshot *snapshot)
{
	return (struct period){ snapshot->origin, snapshot->duration };
}

enum overlap overlap_of(const struct period *first, const struct period *second);

#endif
