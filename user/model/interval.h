/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns successive reads of one capture into intervals that add up to the whole.
 *
 * Counts, totals and histograms are exact. A wait that spans intervals is counted in the
 * first one, and marked as "carried" in the later ones so that it is not counted again.
 * Each interval gets the time that fell within it, and the last gets the histogram entry.
 *
 * A minimum or maximum cannot be subtracted. With cumulative reads, one that dates from an
 * earlier interval is replaced by the bound of the interval's lowest or highest bucket.
 */
#ifndef LOCKMON_MODEL_INTERVAL_H
#define LOCKMON_MODEL_INTERVAL_H

#include "model/intern_gc.h"

/* What earlier intervals have reported. Zero it to start. It owns its tables and stalls. */
struct interval {
	uint64_t min_wait;		/* set it to leave shorter waits out */
	struct row_table seen;		/* the rows of the last read */
	struct row_table unmatched;	/* waits in progress that the last read missed */
	struct stalls stalls;		/* the log at the last read */
	uint64_t duration;
	struct amount skipped;
	uint64_t lost[LOCKMON_LOST_COUNT];
};

/*
 * Reduces @snapshot to what is new since the last call. On entry, its duration and lost
 * waits count from the start of the capture. So do its finished waits if it is @cumulative,
 * as a named capture is; a temporary capture is drained, so those are already new.
 */
void interval_cut(struct interval *interval, struct snapshot *snapshot, bool cumulative);
void interval_keep(const struct interval *interval, struct intern_gc *gc);
void interval_release(struct interval *interval);

/*
 * Subtracts @earlier from @later. They must be snapshots of one capture, with the same start.
 * Unless it is NULL, the empty @next becomes what must be subtracted from the one after @later.
 */
void snapshot_subtract(struct snapshot *later, struct snapshot *earlier, struct snapshot *next);
/*
 * In a sum of consecutive intervals, joins the parts of each wait, so that it is in progress only
 * if it was at the end.
 */
void snapshot_join_intervals(struct snapshot *snapshot);

#endif
