/* SPDX-License-Identifier: GPL-2.0 */
/* Compares two snapshots, for diff. It uses rates, so they may differ in length. */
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
 * struct change - one row's figures on both sides, or the totals of all rows
 * @row: the row that gives the key; NULL for the totals
 * @types: the lock types in the row, on either side
 * @tally: NULL on a side that lacks the key
 * @weight: the size of the change, for sorting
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
 * @changes: @count of them, largest first, whether up or down
 * @shown: how many of them are within -E's limit
 * @whole: the sums of all rows
 * @notes: why the sides may not be comparable
 * @threshold: NULL without --threshold
 * @uncompared: the lock types that were left out, because the sides measured them differently
 * @worst_regression: the row that is furthest over the threshold, even if -E hides it. If no
 *	row is over but the total is, this is @whole. Otherwise it is NULL.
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

/* A row for printing @change's names. It has the lock types of both sides. */
static inline struct row change_row(const struct change *change)
{
	return (struct row){ .key = change->row->key, .types = change->types };
}

/* "before" or "after". */
const char *side_name(enum side side);

/* Fails if --threshold could not be trusted: a side lost too many waits, or no type compares. */
int comparison_check(const struct snapshot snapshots[SIDE_COUNT], const struct view_spec *spec);

/*
 * Neither snapshot's duration may be 0. With a @threshold, it compares only the lock types
 * that both sides measured in the same way, and marks the rows that grew by more.
 */
void comparison_build(struct comparison *comparison, const struct snapshot snapshots[SIDE_COUNT],
		      const struct view_spec *spec, const struct threshold *threshold);
void comparison_release(struct comparison *comparison);

/* A column's value on one side, or 0 if it has none. Counts and totals are per second. */
double change_value(const struct comparison *comparison, const struct change *change,
		    enum side side, enum column column);
/* The value after, minus the value before. */
double change_growth(const struct comparison *comparison, const struct change *change,
		     enum column column);

#endif
