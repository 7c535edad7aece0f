/* SPDX-License-Identifier: GPL-2.0 */
/* Two views side by side, as rates, so that their captures may differ in length. */
#ifndef LOCKMON_MODEL_COMPARISON_H
#define LOCKMON_MODEL_COMPARISON_H

#include "model/view.h"

enum side {
	SIDE_BEFORE,
	SIDE_AFTER,
	SIDE_COUNT
};

/**
 * struct change - one key, or the whole, on both sides
 * @row: has the key; NULL for the whole
 * @types: all that went into it, on either side
 * @tally: NULL on a side that lacks the key
 * @weight: what it is sorted by
 * @regressed: it grew by more than the threshold
 */
struct change {
	const struct row *row;
	uint32_t types;
	const struct tally *tally[SIDE_COUNT];
	double weight;
	bool regressed;
};

/**
 * struct comparison - it borrows its snapshots, and must not be moved
 * @views: of each side, by name
 * @changes: with @count; the biggest first, whichever way it went
 * @shown: how many of them are within the limit
 * @whole: the sums of all rows
 * @caveat: why the sides may not compare, or NULL
 * @gated: it was judged by a threshold
 * @worst_regression: the row most over that, shown or not; else the whole, or NULL
 */
struct comparison {
	struct view views[SIDE_COUNT];
	struct change *changes;
	size_t count;
	size_t shown;
	struct change whole;
	const char *caveat;
	bool gated;
	const struct change *worst_regression;
};

/* How much more time may go to waiting. Growth must pass both to count. */
struct threshold {
	double share;		/* of all the wait time before */
	double rate;		/* nanoseconds a second */
};

/* "before", "after" */
const char *side_name(enum side side);

/* Neither duration may be 0. On failure, records an error and leaves nothing to release. */
int comparison_build(struct comparison *comparison, const struct snapshot snapshots[SIDE_COUNT],
		     const struct view_spec *spec);
void comparison_release(struct comparison *comparison);

/* The figure on one side: for each second if it is a sum, and 0 if there is none. */
double change_value(const struct comparison *comparison, const struct change *change,
		    enum side side, enum column column);
/* After, less before. */
double change_growth(const struct comparison *comparison, const struct change *change,
		     enum column column);

/* "10%", "5ms" or "10%,5ms". Records an error and returns -1. */
int threshold_parse(struct threshold *threshold, const char *text);
/* Marks each row, and the whole, whose wait time grew by more than @threshold. */
void comparison_judge(struct comparison *comparison, const struct threshold *threshold);

#endif
