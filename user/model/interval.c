// SPDX-License-Identifier: GPL-2.0
/*
 * An interval is this read minus the previous one. Usually a previous row is subtracted
 * from the row with the same key. But the store may since have merged that row into a
 * coarser one, and a wait may finish under a different key than it had while in progress.
 * So any remainder is matched again on fewer and fewer dimensions, down to the lock type
 * alone.
 */
#include "model/interval.h"

#include <stdlib.h>
#include <string.h>

#include "model/filter.h"
#include "model/stall.h"

#define BY_TYPE		BIT(DIM_TYPE)
#define BY_LOCK		(BY_TYPE | BIT(DIM_LOCK))
#define BY_CGROUP	(BY_LOCK | BIT(DIM_CGROUP))
/* The dimensions that stay the same from the start of a wait to its end. */
#define BY_WAITER	(DIMS_ALL & \
			 ~(BIT(DIM_HOLDER) | BIT(DIM_HOLDER_STACK) | BIT(DIM_USER_STACK)))

/*
 * One round of matching. Rows match if they agree on @dims, which must be a subset of the
 * previous level's. With @only_coarse, only rows that the store has merged are tried.
 */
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

/* A finished wait changes row only when rows are merged, so skip the first two levels. */
static const struct match_level *const merged_levels = &named_levels[2];
static const struct match_level last_levels[] = { { BY_TYPE, false }, {} };

/* Some locks are named only when the wait ends, so these waits may change lock name too. */
static const struct match_level unnamed_levels[] = {
	{ DIMS_ALL, false }, { BY_WAITER, false },
	{ BY_WAITER & ~BIT(DIM_LOCK), false },
	{ BY_TYPE, true }, { BY_TYPE, false },
	{}
};

/* Subtracts the smaller of the two values from both, and returns it. */
static uint64_t subtract_common(uint64_t *now, uint64_t *before)
{
	uint64_t common = MIN(*now, *before);

	*now -= common;
	*before -= common;
	return common;
}

/* The same, for the protocol's type. */
static void subtract_time(__u64 *now, __u64 *before)
{
	__u64 common = MIN(*now, *before);

	*now -= common;
	*before -= common;
}

static void subtract_total(struct lockmon_times *now, struct lockmon_times *before)
{
	subtract_time(&now->total, &before->total);
}

static void subtract_times(struct lockmon_times *now, struct lockmon_times *before)
{
	uint64_t common = MIN(now->count, before->count);

	now->count -= common;
	before->count -= common;
	subtract_total(now, before);
}

static uint64_t *bucket_of(const struct histogram *histogram, unsigned int bucket)
{
	uint64_t below = (UINT64_C(1) << bucket) - 1;

	return &histogram->counts[__builtin_popcountll(histogram->mask & below)];
}

static void subtract_finished_tally(struct tally *tally, struct tally *old)
{
	struct lockmon_times *whole = &tally->finished[PART_WHOLE];

	if (whole->max <= old->finished[PART_WHOLE].max &&
	    whole->max > tally->in_progress[PART_WHOLE].max)
		tally->worst = (struct worst){};
	for (uint64_t both = tally->histogram.mask & old->histogram.mask; both; both &= both - 1) {
		unsigned int bucket = (unsigned int)__builtin_ctzll(both);
		uint64_t common = subtract_common(bucket_of(&tally->histogram, bucket),
						  bucket_of(&old->histogram, bucket));

		whole->count -= common;
		old->finished[PART_WHOLE].count -= common;
	}
	subtract_total(whole, &old->finished[PART_WHOLE]);
	subtract_times(&tally->finished[PART_SPIN], &old->finished[PART_SPIN]);
	subtract_times(&tally->finished[PART_SLEEP], &old->finished[PART_SLEEP]);
	subtract_times(&tally->hold, &old->hold);
	subtract_common(&tally->failed, &old->failed);
	subtract_time(&tally->sampled, &old->sampled);
}

static void subtract_in_progress_tally(struct tally *tally, struct tally *old)
{
	for (unsigned int part = 0; part < PART_COUNT; part++) {
		struct lockmon_times *before = &old->in_progress[part];
		uint64_t fresh = tally->finished[part].count + tally->in_progress[part].count -
				 tally->carried[part];

		fresh = MIN(fresh, before->count);
		tally->carried[part] += fresh;
		before->count -= fresh;
		subtract_total(&tally->in_progress[part], before);
		subtract_total(&tally->finished[part], before);
	}
}

static bool is_empty(const struct tally *tally)
{
	uint64_t any = tally->failed | tally->sampled | tally->hold.count | tally->hold.total;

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

/* Subtracts @previous from @table, level by level. What cannot be matched stays in @previous. */
static void subtract_by_level(struct row_table *table, struct row_table *previous,
			      const struct match_level *level,
			      void (*subtract)(struct tally *tally, struct tally *old))
{
	for (; level->dims && previous->count; level++) {
		struct row_table groups = {};

		for (size_t i = 0; i < previous->count; i++) {
			struct row old = *previous->rows[i];

			old.key = group_of(&old, level->dims);
			if (!is_empty(&old.tally))
				row_table_add(&groups, &old);
		}
		row_table_release(previous);
		*previous = groups;

		for (size_t i = 0; i < table->count && previous->count; i++) {
			struct row *row = table->rows[i];
			struct row_key key = group_of(row, level->dims);
			struct row *old = row_table_find(previous, &key);

			if (old && (!level->only_coarse || row->key.detail != LOCKMON_DETAIL_FULL))
				subtract(&row->tally, &old->tally);
		}
	}
}

/*
 * Whether @tally can include all of @earlier. If not, the store merged the earlier row into
 * a coarser one, and then started a new row with the same key.
 */
static bool contains(const struct tally *tally, const struct tally *earlier)
{
	for (uint64_t left = earlier->histogram.mask; left; left &= left - 1) {
		unsigned int bucket = (unsigned int)__builtin_ctzll(left);

		if (histogram_count(&tally->histogram, bucket) <
		    *bucket_of(&earlier->histogram, bucket))
			return false;
	}
	return tally->finished[PART_WHOLE].total >= earlier->finished[PART_WHOLE].total &&
	       tally->sampled >= earlier->sampled;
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

/* @split means that the total includes time from waits that are counted in other rows. */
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
	struct row_table previous = {};

	for (size_t i = 0; i < seen->count; i++) {
		struct row *row = row_table_find(&snapshot->table, &seen->rows[i]->key);
		struct row old = *seen->rows[i];

		for (unsigned int part = 0; part < PART_COUNT; part++)
			old.tally.in_progress[part] = (struct lockmon_times){};
		if (row && contains(&row->tally, &old.tally))
			subtract_finished_tally(&row->tally, &old.tally);
		if (!is_empty(&old.tally))
			row_table_add(&previous, &old);
	}
	subtract_by_level(&snapshot->table, &previous, merged_levels, subtract_finished_tally);
	row_table_release(&previous);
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
		struct row row = only_in_progress ? in_progress_part(table->rows[i]) :
						    *table->rows[i];

		if (!is_empty(&row.tally))
			row_table_add(copy, &row);
	}
}

/*
 * Subtracts the waits that were in progress at the previous read. One that ends during a
 * read can be missing from that read, so it goes in @unmatched, to be subtracted from the
 * next.
 */
static void subtract_in_progress(struct snapshot *snapshot, struct interval *earlier,
				 struct row_table *unmatched)
{
	struct row_table named = {}, unnamed = {};

	for (size_t i = 0; i < earlier->seen.count; i++) {
		struct row old = in_progress_part(earlier->seen.rows[i]);

		if (!is_empty(&old.tally))
			row_table_add(lock_is_exact(old.key.lock) ? &named : &unnamed, &old);
	}
	subtract_by_level(&snapshot->table, &named, named_levels, subtract_in_progress_tally);
	subtract_by_level(&snapshot->table, &unnamed, unnamed_levels, subtract_in_progress_tally);
	subtract_by_level(&snapshot->table, &earlier->unmatched, last_levels,
			  subtract_in_progress_tally);
	copy_rows(unmatched, &named, true);
	copy_rows(unmatched, &unnamed, true);
	row_table_release(&named);
	row_table_release(&unnamed);
}

/*
 * A wait in progress is counted once it is long enough, with all of its time so far. So one
 * that is still too short must not be remembered as counted.
 */
static void apply_min_wait(struct interval *interval, struct snapshot *snapshot)
{
	filter_apply(&(struct filter){ .min_wait = interval->min_wait }, FILTER_MIN_WAIT, snapshot);
	for (size_t i = 0; i < interval->seen.count; i++) {
		struct row *row = interval->seen.rows[i];
		struct row open = in_progress_part(row);
		struct tally longer = {};

		tally_longer(&longer, &open.tally, interval->min_wait);
		memcpy(row->tally.in_progress, longer.in_progress, sizeof(longer.in_progress));
		tally_release(&longer);
	}
}

void interval_cut(struct interval *interval, struct snapshot *snapshot, bool cumulative)
{
	struct interval earlier = *interval;
	struct row_table fresh = {};

	*interval = (struct interval){ .min_wait = earlier.min_wait };
	interval->stalls = stalls_longest(&snapshot->stalls, SIZE_MAX);
	stalls_subtract(&snapshot->stalls, &earlier.stalls);

	copy_rows(&interval->seen, &snapshot->table, !cumulative);
	if (cumulative)
		subtract_finished(snapshot, &earlier.seen);
	if (interval->min_wait)
		apply_min_wait(interval, snapshot);
	subtract_in_progress(snapshot, &earlier, &interval->unmatched);
	copy_rows(&fresh, &snapshot->table, false);
	row_table_release(&snapshot->table);
	snapshot->table = fresh;

	interval->duration = snapshot->duration;
	snapshot->origin.started += earlier.duration;
	snapshot->origin.offset += earlier.duration;
	subtract_common(&snapshot->duration, &earlier.duration);
	if (cumulative) {
		interval->skipped = snapshot->skipped.waits;
		snapshot->skipped.waits = amount_minus(snapshot->skipped.waits, earlier.skipped);
	}
	for (unsigned int reason = 0; reason < LOCKMON_LOST_COUNT; reason++) {
		interval->lost[reason] = snapshot->lost[reason];
		subtract_common(&snapshot->lost[reason], &earlier.lost[reason]);
	}
	interval_release(&earlier);
}

void snapshot_subtract(struct snapshot *later, struct snapshot *earlier, struct snapshot *next)
{
	struct left_out *left = &later->left_out;
	struct snapshot whole = *later;
	struct interval interval = {};

	interval_cut(&interval, earlier, true);
	interval_cut(&interval, later, true);
	left->rejected = amount_minus(left->rejected, earlier->left_out.rejected);
	left->undecided = amount_minus(left->undecided, earlier->left_out.undecided);
	left->truncated = amount_minus(left->truncated, earlier->left_out.truncated);
	if (next) {
		*next = whole;
		next->table = interval.seen;
		next->stalls = interval.stalls;
		next->waiters = NULL;
		next->has_waiters = false;
		next->waiter_count = 0;
		next->other_waiter_count = 0;
		for (size_t i = 0; i < interval.unmatched.count; i++)
			snapshot_add(next, interval.unmatched.rows[i]);
		interval.seen = (struct row_table){};
		interval.stalls = (struct stalls){};
	}
	interval_release(&interval);
}

void snapshot_join_intervals(struct snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->table.count; i++) {
		struct tally *tally = &snapshot->table.rows[i]->tally;

		for (unsigned int part = 0; part < PART_COUNT; part++) {
			struct lockmon_times *open = &tally->in_progress[part];
			uint64_t joined = MIN(open->count, tally->carried[part]);

			tally->carried[part] -= joined;
			open->count -= joined;
			if (open->count || !joined)
				continue;
			tally->finished[part].total = capped_sum(tally->finished[part].total, open->total);
			*open = (struct lockmon_times){};
		}
	}
}

void interval_keep(const struct interval *interval, struct intern_gc *gc)
{
	gc_keep_table(gc, &interval->seen);
	gc_keep_table(gc, &interval->unmatched);
	gc_keep_stalls(gc, &interval->stalls);
}

void interval_release(struct interval *interval)
{
	row_table_release(&interval->seen);
	row_table_release(&interval->unmatched);
	free(interval->stalls.items);
	*interval = (struct interval){};
}
