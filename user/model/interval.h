/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns successive reads of one capture into intervals that add up to the whole.
 *
 * Counts, totals and histograms are exact. A wait that spans intervals is counted
 * in the first and carried in the rest; each has the time that fell in it, and
 * the last has its histogram entry. Where the reads are cumulative, a minimum or
 * maximum that an earlier interval set is replaced by the histogram's bound.
 */
#ifndef LOCKMON_MODEL_INTERVAL_H
#define LOCKMON_MODEL_INTERVAL_H

#include "model/intern_gc.h"

/* What has been reported so far. Zero is the start of the capture. */
struct interval {
	struct row_table seen;
	struct row_table unpaid;
	uint64_t duration;
	struct amount skipped;
	uint64_t lost[LOCKMON_LOST_COUNT];
};

/*
 * Cuts @snapshot down to what is new. Its duration and losses are since the start
 * of the capture, and so are its finished waits if it is @cumulative.
 */
void interval_cut(struct interval *interval, struct snapshot *snapshot, bool cumulative);
void interval_keep(const struct interval *interval, struct intern_gc *gc);
void interval_release(struct interval *interval);

/* Cuts @later down to what came after @earlier, a reading of the same capture from the same start. */
void snapshot_subtract(struct snapshot *later, struct snapshot *earlier);

#endif
