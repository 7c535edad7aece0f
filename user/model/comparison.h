/* SPDX-License-Identifier: GPL-2.0 */
/* Two views side by side. Figures are rates, so the two captures may differ in length. */
#ifndef LOCKMON_MODEL_COMPARISON_H
#define LOCKMON_MODEL_COMPARISON_H

#include "model/threshold.h"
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
 * struct comparison - it borrows its snapshots and threshold, and must not be moved
 * @views: of each side, with keys that match across boots and builds
 * @changes: @count of them, the biggest first, whichever way it went
 * @shown: how many of them are within the limit
 * @whole: the sums of all rows
 * @notes: why the sides may not be comparable
 * @threshold: or NULL
 * @uncompared: types that were left out, since the sides did not measure them alike
 * @worst_regression: the row that is furthest over the threshold, shown or not. If no row
 *	is over, it is the whole if that is, and otherwise NULL.
 */
struct comparison {
	struct view views[SIDE_COUNT];
	struct change *changes;
	size_t count;
	size_t shown;
	struct change whole;
	struct string_list notes;
	const struct threshold *threshold;
	uint32_t uncompared;
	const struct change *worst_regression;
};

/* The row to take @change's names from. Its type is that of both sides together. */
static inline struct row change_row(const struct change *change)
{
	return (struct row){ .key = change->row->key, .types = change->types };
}

/* "before" or "after". */
const char *side_name(enum side side);

/* Fails if the snapshots are too unlike, or too incomplete, to be held to a threshold. */
int comparison_check(const struct snapshot snapshots[SIDE_COUNT]);

/*
 * Neither duration may be 0. With a @threshold, it compares only the types that both
 * sides measured alike, and marks what grew by more than that.
 */
void comparison_build(struct comparison *comparison, const struct snapshot snapshots[SIDE_COUNT],
		      const struct view_spec *spec, const struct threshold *threshold);
void comparison_release(struct comparison *comparison);

/* The figure on one side: per second if it is a sum, and 0 if there is none. */
double change_value(const struct comparison *comparison, const struct change *change,
		    enum side side, enum column column);
/* After, less before. */
double change_growth(const struct comparison *comparison, const struct change *change,
		     enum column column);

#endif
