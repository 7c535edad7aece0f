// SPDX-License-Identifier: GPL-2.0
/*
 * What the last read showed is a debt, to be taken out of this one. Mostly the
 * row with the same key pays. But the store may have merged that row into a
 * coarser one, and a wait may finish under another key than it had in progress.
 * So what is left is offered to ever wider groups of rows, down to all of a type.
 */
#include "model/interval.h"

#define BY_TYPE		BIT(DIM_TYPE)
#define BY_LOCK		(BY_TYPE | BIT(DIM_LOCK))
#define BY_CGROUP	(BY_LOCK | BIT(DIM_CGROUP))
/* What a wait keeps from start to finish. */
#define BY_WAITER	(DIMS_ALL & ~(BIT(DIM_HOLDER) | BIT(DIM_HOLDER_STACK) | BIT(DIM_USER_STACK)))

/* Each level's dimensions are among those of the level before. */
struct match_level {
	uint32_t dims;
	bool only_coarse;
};

static const struct match_level named_levels[] = {
	{ DIMS_ALL, false }, { BY_WAITER, false },
	{ BY_CGROUP, true }, { BY_CGROUP, false },
	{ BY_LOCK, true }, { BY_LOCK, false },
	{ BY_TYPE, true }, { BY_TYPE, false },
	{}
};

/* Finished waits only move by being merged. */
static const struct match_level *const merged_levels = &named_levels[2];
static const struct match_level last_levels[] = { { BY_TYPE, false }, {} };

/* Some locks only get their names once a wait is over. */
static const struct match_level unnamed_levels[] = {
	{ DIMS_ALL, false }, { BY_WAITER, false },
	{ BY_WAITER & ~BIT(DIM_LOCK), false },
	{ BY_TYPE, true }, { BY_TYPE, false },
	{}
};

/* Takes as much from both as both have, and returns that. */
static uint64_t offset(uint64_t *have, uint64_t *owed)
{
	uint64_t paid = MIN(*have, *owed);

	*have -= paid;
	*owed -= paid;
	return paid;
}

static void offset_total(struct lockmon_times *have, struct lockmon_times *owed)
{
	uint64_t paid = MIN(have->total, owed->total);

	have->total -= paid;
	owed->total -= paid;
}

static void offset_times(struct lockmon_times *have, struct lockmon_times *owed)
{
	uint64_t paid = MIN(have->count, owed->count);

	have->count -= paid;
	owed->count -= paid;
	offset_total(have, owed);
}

static uint64_t *bucket_of(const struct histogram *histogram, unsigned int bucket)
{
	uint64_t below = (UINT64_C(1) << bucket) - 1;

	return &histogram->counts[__builtin_popcountll(histogram->mask & below)];
}

static void pay_finished(struct tally *tally, struct tally *debt)
{
	struct lockmon_times *whole = &tally->finished[PART_WHOLE];

	if (whole->max <= debt->finished[PART_WHOLE].max &&
	    whole->max > tally->in_progress[PART_WHOLE].max)
		tally->worst = (struct worst){};
	for (uint64_t both = tally->histogram.mask & debt->histogram.mask; both; both &= both - 1) {
		unsigned int bucket = (unsigned int)__builtin_ctzll(both);
		uint64_t paid = offset(bucket_of(&tally->histogram, bucket),
				       bucket_of(&debt->histogram, bucket));

		whole->count -= paid;
		debt->finished[PART_WHOLE].count -= paid;
	}
	offset_total(whole, &debt->finished[PART_WHOLE]);
	offset_times(&tally->finished[PART_SPIN], &debt->finished[PART_SPIN]);
	offset_times(&tally->finished[PART_SLEEP], &debt->finished[PART_SLEEP]);
	offset_times(&tally->hold, &debt->hold);
	offset(&tally->failed, &debt->failed);
}

static void pay_in_progress(struct tally *tally, struct tally *debt)
{
	for (unsigned int part = 0; part < PART_COUNT; part++) {
		struct lockmon_times *owed = &debt->in_progress[part];
		uint64_t fresh = tally->finished[part].count + tally->in_progress[part].count -
				 tally->carried[part];

		fresh = MIN(fresh, owed->count);
		tally->carried[part] += fresh;
		owed->count -= fresh;
		offset_total(&tally->in_progress[part], owed);
		offset_total(&tally->finished[part], owed);
	}
}

static bool is_empty(const struct tally *tally)
{
	uint64_t any = tally->failed | tally->hold.count | tally->hold.total;

	for (unsigned int part = 0; part < PART_COUNT; part++)
		any |= tally->finished[part].count | tally->finished[part].total |
		       tally->in_progress[part].count | tally->in_progress[part].total;
	return !any;
}

static struct row_key group_of(const struct row *row, uint32_t dims)
{
	struct row_key key = row->key;

	key_project(&key, dims);
	key.detail = LOCKMON_DETAIL_FULL;
	key.cache = NULL;
	return key;
}

/* Leaves in @debts what nothing could pay. */
static void settle(struct row_table *table, struct row_table *debts, const struct match_level *level,
		   void (*pay)(struct tally *tally, struct tally *debt))
{
	for (; level->dims && debts->count; level++) {
		struct row_table groups = {};

		for (size_t i = 0; i < debts->count; i++) {
			struct row debt = *debts->rows[i];

			debt.key = group_of(&debt, level->dims);
			if (!is_empty(&debt.tally))
				row_table_add(&groups, &debt);
		}
		row_table_release(debts);
		*debts = groups;

		for (size_t i = 0; i < table->count && debts->count; i++) {
			struct row *row = table->rows[i];
			struct row_key key = group_of(row, level->dims);
			struct row *debt = row_table_find(debts, &key);

			if (debt && (!level->only_coarse || row->key.detail != LOCKMON_DETAIL_FULL))
				pay(&row->tally, &debt->tally);
		}
	}
}

/* False shows that @earlier's row was merged away, and @tally's made anew. */
static bool contains(const struct tally *tally, const struct tally *earlier)
{
	for (uint64_t left = earlier->histogram.mask; left; left &= left - 1) {
		unsigned int bucket = (unsigned int)__builtin_ctzll(left);

		if (histogram_count(&tally->histogram, bucket) < *bucket_of(&earlier->histogram, bucket))
			return false;
	}
	return tally->finished[PART_WHOLE].total >= earlier->finished[PART_WHOLE].total;
}

static void drop_empty_buckets(struct histogram *histogram)
{
	size_t from = 0, to = 0;

	for (uint64_t left = histogram->mask; left; left &= left - 1, from++) {
		if (histogram->counts[from])
			histogram->counts[to++] = histogram->counts[from];
		else
			histogram->mask &= ~(left & -left);
	}
}

/* With @split, a row's total is not that of the waits that it counts. */
static void bound_times(struct lockmon_times *times, uint64_t floor, uint64_t ceiling, bool split)
{
	times->max = times->count ? MIN(times->max, ceiling) : 0;
	if (!split)
		times->max = MIN(times->max, times->total);
	times->min = !split && times->count == 1 ? times->max :
						   MIN(MAX(times->min, floor), times->max);
}

static void bound_extremes(struct tally *tally, bool split)
{
	uint64_t floor = 0, ceiling = TALLY_MAX;

	drop_empty_buckets(&tally->histogram);
	if (tally->histogram.mask) {
		unsigned int above = 64 - (unsigned int)__builtin_clzll(tally->histogram.mask);

		floor = lockmon_bucket_floor((unsigned int)__builtin_ctzll(tally->histogram.mask));
		if (above < LOCKMON_BUCKETS)
			ceiling = lockmon_bucket_floor(above) - 1;
	}
	for (unsigned int part = 0; part < PART_COUNT; part++)
		bound_times(&tally->finished[part], part == PART_WHOLE ? floor : 0, ceiling, split);
	bound_times(&tally->hold, 0, TALLY_MAX, false);
}

static void subtract_finished(struct snapshot *snapshot, struct row_table *seen)
{
	struct row_table debts = {};

	for (size_t i = 0; i < seen->count; i++) {
		struct row *row = row_table_find(&snapshot->table, &seen->rows[i]->key);
		struct row debt = *seen->rows[i];

		for (unsigned int part = 0; part < PART_COUNT; part++)
			debt.tally.in_progress[part] = (struct lockmon_times){};
		if (row && contains(&row->tally, &debt.tally))
			pay_finished(&row->tally, &debt.tally);
		if (!is_empty(&debt.tally))
			row_table_add(&debts, &debt);
	}
	settle(&snapshot->table, &debts, merged_levels, pay_finished);
	row_table_release(&debts);
	for (size_t i = 0; i < snapshot->table.count; i++)
		bound_extremes(&snapshot->table.rows[i]->tally, snapshot->dims & BIT(DIM_HOLDER));
}

static struct row in_progress_part(const struct row *row)
{
	struct row part = { .key = row->key };

	for (unsigned int i = 0; i < PART_COUNT; i++)
		part.tally.in_progress[i] = row->tally.in_progress[i];
	return part;
}

static void copy_rows(struct row_table *copy, const struct row_table *table, bool only_in_progress)
{
	for (size_t i = 0; i < table->count; i++) {
		struct row row = only_in_progress ? in_progress_part(table->rows[i]) : *table->rows[i];

		if (!is_empty(&row.tally))
			row_table_add(copy, &row);
	}
}

/* A wait that ends during a read may be missing from it. Its debt goes in @unpaid. */
static void subtract_in_progress(struct snapshot *snapshot, struct interval *earlier,
				struct row_table *unpaid)
{
	struct row_table named = {}, unnamed = {};

	for (size_t i = 0; i < earlier->seen.count; i++) {
		struct row debt = in_progress_part(earlier->seen.rows[i]);

		if (!is_empty(&debt.tally))
			row_table_add(lock_is_exact(debt.key.lock) ? &named : &unnamed, &debt);
	}
	settle(&snapshot->table, &named, named_levels, pay_in_progress);
	settle(&snapshot->table, &unnamed, unnamed_levels, pay_in_progress);
	settle(&snapshot->table, &earlier->unpaid, last_levels, pay_in_progress);
	copy_rows(unpaid, &named, true);
	copy_rows(unpaid, &unnamed, true);
	row_table_release(&named);
	row_table_release(&unnamed);
}

void interval_cut(struct interval *interval, struct snapshot *snapshot, bool cumulative)
{
	struct interval earlier = *interval;
	struct row_table fresh = {};

	*interval = (struct interval){};
	copy_rows(&interval->seen, &snapshot->table, !cumulative);
	if (cumulative)
		subtract_finished(snapshot, &earlier.seen);
	subtract_in_progress(snapshot, &earlier, &interval->unpaid);
	copy_rows(&fresh, &snapshot->table, false);
	row_table_release(&snapshot->table);
	snapshot->table = fresh;

	interval->duration = snapshot->duration;
	snapshot->origin.started += earlier.duration;
	snapshot->origin.offset += earlier.duration;
	offset(&snapshot->duration, &earlier.duration);
	if (cumulative) {
		interval->skipped = snapshot->skipped.waits;
		snapshot->skipped.waits = amount_less(snapshot->skipped.waits, earlier.skipped);
	}
	for (unsigned int reason = 0; reason < LOCKMON_LOST_COUNT; reason++) {
		interval->lost[reason] = snapshot->lost[reason];
		offset(&snapshot->lost[reason], &earlier.lost[reason]);
	}
	interval_release(&earlier);
}

void snapshot_subtract(struct snapshot *later, struct snapshot *earlier)
{
	struct left_out *left = &later->left_out;
	struct interval interval = {};

	interval_cut(&interval, earlier, true);
	interval_cut(&interval, later, true);
	interval_release(&interval);
	left->rejected = amount_less(left->rejected, earlier->left_out.rejected);
	left->undecided = amount_less(left->undecided, earlier->left_out.undecided);
	left->truncated = amount_less(left->truncated, earlier->left_out.truncated);
}

void interval_keep(const struct interval *interval, struct intern_gc *gc)
{
	gc_keep_table(gc, &interval->seen);
	gc_keep_table(gc, &interval->unpaid);
}

void interval_release(struct interval *interval)
{
	row_table_release(&interval->seen);
	row_table_release(&interval->unpaid);
	*interval = (struct interval){};
}
