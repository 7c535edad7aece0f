// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/comparison.h"
#include "model/rate.h"
#include "util/error.h"
#include "util/parse.h"

const char *side_name(enum side side)
{
	return side == SIDE_BEFORE ? "before" : "after";
}

double change_value(const struct comparison *comparison, const struct change *change,
		    enum side side, enum column column)
{
	const struct view *view = &comparison->views[side];
	uint64_t value;

	if (!change->tally[side] || !column_value(column, change->tally[side], &value))
		return 0;
	if (columns[column].unit == UNIT_SHARE)
		return fraction(value, tally_total(&view->sum));
	if (column_accrues(column))
		return per_second(value, view->snapshot->duration);
	return (double)value;
}

double change_growth(const struct comparison *comparison, const struct change *change,
		     enum column column)
{
	return change_value(comparison, change, SIDE_AFTER, column) -
	       change_value(comparison, change, SIDE_BEFORE, column);
}

static void add_change(struct comparison *comparison, const struct row *before,
		       const struct row *after, enum column sort)
{
	struct change *change = &comparison->changes[comparison->count++];

	*change = (struct change){
		.row = after ?: before,
		.types = (before ? before->types : 0) | (after ? after->types : 0),
		.tally = { before ? &before->tally : NULL, after ? &after->tally : NULL },
	};
	change->weight = fabs(change_growth(comparison, change, sort));
}

static int compare_changes(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	return (a->weight < b->weight) - (a->weight > b->weight);
}

static void match_rows(struct comparison *comparison, const struct view_spec *spec)
{
	const struct row_table *before = &comparison->views[SIDE_BEFORE].table;
	const struct row_table *after = &comparison->views[SIDE_AFTER].table;

	comparison->changes = xcalloc(before->count + after->count + 1, sizeof(struct change));
	for (size_t i = 0; i < after->count; i++)
		add_change(comparison, row_table_find(before, &after->rows[i]->key),
			   after->rows[i], spec->sort);
	for (size_t i = 0; i < before->count; i++)
		if (!row_table_find(after, &before->rows[i]->key))
			add_change(comparison, before->rows[i], NULL, spec->sort);
	qsort(comparison->changes, comparison->count, sizeof(struct change), compare_changes);
	comparison->shown = spec->limit ? MIN(spec->limit, comparison->count) : comparison->count;
}

static const char *find_caveat(const struct snapshot *before, const struct snapshot *after)
{
	if (before->origin.filters != after->origin.filters)
		return "the two were captured with different filters";
	if (before->uncovered != after->uncovered)
		return "the two cover different types of lock";
	return NULL;
}

int comparison_build(struct comparison *comparison, const struct snapshot snapshots[SIDE_COUNT],
		     const struct view_spec *spec)
{
	struct view_spec by_name = *spec;

	by_name.by_name = true;
	by_name.limit = 0;
	*comparison = (struct comparison){
		.caveat = find_caveat(&snapshots[SIDE_BEFORE], &snapshots[SIDE_AFTER]),
	};
	for (unsigned int side = 0; side < SIDE_COUNT; side++) {
		if (view_build(&comparison->views[side], &snapshots[side], &by_name)) {
			if (side == SIDE_AFTER)
				view_release(&comparison->views[SIDE_BEFORE]);
			return fail("%s: %s", side_name(side), error_message());
		}
		comparison->whole.tally[side] = &comparison->views[side].sum;
	}
	match_rows(comparison, spec);
	return 0;
}

void comparison_release(struct comparison *comparison)
{
	for (unsigned int side = 0; side < SIDE_COUNT; side++)
		view_release(&comparison->views[side]);
	free(comparison->changes);
}

static int parse_term(struct threshold *threshold, const char *term)
{
	char *unit;
	double number = strtod(term, &unit);
	uint64_t ns;

	if (unit == term || !isfinite(number) || number < 0)
		return -1;
	unit += strspn(unit, " ");
	if (*unit == '%' && !unit[1 + strspn(unit + 1, " ")]) {
		threshold->share = number / 100;
		return 0;
	}
	/* A bare number could be either. */
	if ((!*unit && number > 0) || parse_duration(term, 1, &ns))
		return -1;
	threshold->rate = (double)ns;
	return 0;
}

int threshold_parse(struct threshold *threshold, const char *text)
{
	char *copy = xstrdup(text), *rest = copy;
	int status = 0;

	*threshold = (struct threshold){};
	while (rest && !status)
		status = parse_term(threshold, strsep(&rest, ","));
	free(copy);
	if (status)
		return fail("--threshold '%s': give a percentage (10%%), %s", text,
			    "a time for each second (5ms), or both (10%,5ms)");
	return 0;
}

void comparison_judge(struct comparison *comparison, const struct threshold *threshold)
{
	double all = change_value(comparison, &comparison->whole, SIDE_BEFORE, COLUMN_TOTAL);
	/* Half a nanosecond more, so that rounding alone never fails a gate. */
	double allowed = MAX(threshold->rate, threshold->share * all) + 0.5, most = 0;
	struct change *whole = &comparison->whole;

	comparison->gated = true;
	whole->regressed = change_growth(comparison, whole, COLUMN_TOTAL) > allowed;
	comparison->worst_regression = whole->regressed ? whole : NULL;
	for (size_t i = 0; i < comparison->count; i++) {
		struct change *change = &comparison->changes[i];
		double growth = change_growth(comparison, change, COLUMN_TOTAL);

		change->regressed = growth > allowed;
		if (change->regressed && growth > most) {
			comparison->worst_regression = change;
			most = growth;
		}
	}
}
