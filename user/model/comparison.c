// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/comparison.h"
#include "model/rate.h"
#include "model/type.h"
#include "util/error.h"

/* If a side lost more than this share of its waits, a regression could hide among them. */
#define MAX_LOST_SHARE 0.01

/* These count as covered on every kernel, but on many they never or hardly ever occur. */
#define RARE_TYPES (BIT(LOCKMON_TYPE_RWLOCK_RT_READ) | BIT(LOCKMON_TYPE_RWLOCK_RT_WRITE) | \
		    LOCKMON_SLEEP_TYPES)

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
	if (columns[column].cumulative)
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

/*
 * Returns the types that both sides measured in the same way. Each source sees some waits that
 * another does not, so a type that changed source cannot be compared.
 */
static uint32_t comparable_types(const struct snapshot snapshots[SIDE_COUNT])
{
	const struct snapshot *before = &snapshots[SIDE_BEFORE], *after = &snapshots[SIDE_AFTER];
	uint32_t differing = (before->by_kprobe ^ after->by_kprobe) |
			     (before->by_scheduler ^ after->by_scheduler);

	if (before->mutex_part != after->mutex_part)
		differing |= BIT(LOCKMON_TYPE_MUTEX);
	return snapshot_types(before) & snapshot_types(after) & ~differing;
}

/* Returns the other types that either side measured, and that @spec shows. */
static uint32_t differing_types(const struct snapshot snapshots[SIDE_COUNT],
				const struct view_spec *spec)
{
	return (snapshot_types(&snapshots[SIDE_BEFORE]) | snapshot_types(&snapshots[SIDE_AFTER])) &
	       ~comparable_types(snapshots) & ~spec->without_types;
}

/* Counts the waits that @spec shows, and filtered ones. Adds the rows' lock types to @types. */
static uint64_t count_waits(const struct snapshot *snapshot, const struct view_spec *spec,
			    uint32_t *types)
{
	const struct left_out *left_out = &snapshot->left_out;
	struct amount all = snapshot->skipped.waits;

	amount_sum(&all, left_out->rejected);
	amount_sum(&all, left_out->undecided);
	amount_sum(&all, left_out->truncated);
	for (size_t i = 0; i < snapshot->table.count; i++) {
		if (spec->without_types & snapshot->table.rows[i]->types)
			continue;
		amount_add(&all, &snapshot->table.rows[i]->tally);
		*types |= snapshot->table.rows[i]->types;
	}
	return all.count;
}

int comparison_check(const struct snapshot snapshots[SIDE_COUNT], const struct view_spec *spec)
{
	char types[TYPES_TEXT_SIZE];
	uint32_t seen = 0;

	for (unsigned int side = 0; side < SIDE_COUNT; side++) {
		uint64_t lost = snapshot_lost(&snapshots[side]);
		uint64_t made = capped_sum(count_waits(&snapshots[side], spec, &seen), lost);

		if (fraction(lost, made) > MAX_LOST_SHARE)
			return fail("%s: %" PRIu64 " of %" PRIu64 " waits were lost, which is over %g%%, so --threshold cannot tell whether waiting grew",
				    side_name(side), lost, made, 100 * MAX_LOST_SHARE);
	}
	if (comparable_types(snapshots) & ~spec->without_types & (seen | ~RARE_TYPES))
		return 0;
	return fail("--threshold has nothing to compare: no lock type was covered by both snapshots and counted from the same source of events (they differ in: %s)",
		    types_list(types, differing_types(snapshots, spec)));
}

static void write_notes(struct comparison *comparison, const struct snapshot snapshots[SIDE_COUNT],
			const struct view_spec *spec)
{
	const struct origin *before = &snapshots[SIDE_BEFORE].origin;
	const struct origin *after = &snapshots[SIDE_AFTER].origin;
	uint32_t unlike = differing_types(snapshots, spec);
	char types[TYPES_TEXT_SIZE];

	if (before->filters != after->filters)
		notes_add(&comparison->notes, "The two snapshots were made with different filters.");
	if (comparison->views->spec.without_sampled)
		notes_add(&comparison->notes,
			  "Sampled spinning is left out, because only one side has it.");
	if (unlike)
		notes_add(&comparison->notes,
			  "These lock types %s, because only one side covered them, or the two used different sources of events: %s.",
			  comparison->threshold ? "are left out" : "may not be comparable",
			  types_list(types, unlike));
}

static void mark_regressions(struct comparison *comparison, const struct threshold *threshold)
{
	double all = change_value(comparison, &comparison->whole, SIDE_BEFORE, COLUMN_TOTAL);
	/* Allow half a nanosecond more, so that rounding alone never exceeds the threshold. */
	double allowed = MAX(threshold->rate, threshold->share * all) + 0.5, most = 0;
	struct change *whole = &comparison->whole;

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

void comparison_build(struct comparison *comparison, const struct snapshot snapshots[SIDE_COUNT],
		      const struct view_spec *spec, const struct threshold *threshold)
{
	struct view_spec by_name = *spec;

	*comparison = (struct comparison){
		.threshold = threshold,
		.uncompared = threshold ? differing_types(snapshots, spec) : 0,
	};
	by_name.by_name = true;
	by_name.limit = 0;
	by_name.without_types |= comparison->uncompared;
	by_name.without_sampled = comparable_types(snapshots) &
				  (snapshots[SIDE_BEFORE].sampled ^ snapshots[SIDE_AFTER].sampled);
	for (unsigned int side = 0; side < SIDE_COUNT; side++) {
		view_build(&comparison->views[side], &snapshots[side], &by_name);
		comparison->whole.tally[side] = &comparison->views[side].sum;
	}
	match_rows(comparison, spec);
	write_notes(comparison, snapshots, spec);
	if (threshold)
		mark_regressions(comparison, threshold);
}

void comparison_release(struct comparison *comparison)
{
	for (unsigned int side = 0; side < SIDE_COUNT; side++)
		view_release(&comparison->views[side]);
	string_list_release(&comparison->notes);
	free(comparison->changes);
}
