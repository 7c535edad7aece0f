// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "model/tally.h"

/* The waits of one bucket lie from @low to @high. */
struct extent {
	double low;
	double high;
};

struct actor actor_from_protocol(const struct lockmon_actor *actor)
{
	static const char *const names[] = {
		[LOCKMON_ACTOR_SOFTIRQ] = "[softirq]",
		[LOCKMON_ACTOR_HARDIRQ] = "[hardirq]",
		[LOCKMON_ACTOR_NMI] = "[nmi]",
		[LOCKMON_ACTOR_READERS] = "readers",
	};

	if (actor->kind == LOCKMON_ACTOR_TASK || actor->kind == LOCKMON_ACTOR_PROBABLE_TASK)
		return (struct actor){ intern_bytes(actor->comm, sizeof(actor->comm)), actor->id,
				       LOCKMON_ACTOR_TASK, actor->kind != LOCKMON_ACTOR_TASK };
	if (actor->kind < ARRAY_SIZE(names) && names[actor->kind])
		return (struct actor){ .name = intern(names[actor->kind]), .kind = actor->kind };
	return (struct actor){ .name = name_unknown };
}

static void times_add(struct lockmon_times *sum, const struct lockmon_times *more)
{
	if (more->count) {
		sum->min = MIN(sum->count ? sum->min : TALLY_MAX, more->min);
		sum->max = MAX(sum->count ? sum->max : 0, MIN(more->max, TALLY_MAX));
	}
	sum->count = capped_sum(sum->count, more->count);
	sum->total = capped_sum(sum->total, more->total);
}

/* The index in ->counts that @bucket has, or would have. */
static size_t slot_of(uint64_t mask, unsigned int bucket)
{
	return (size_t)__builtin_popcountll(mask & ((UINT64_C(1) << bucket) - 1));
}

uint64_t histogram_count(const struct histogram *histogram, unsigned int bucket)
{
	if (!(histogram->mask >> bucket & 1))
		return 0;
	return histogram->counts[slot_of(histogram->mask, bucket)];
}

static void histogram_add(struct histogram *sum, const struct histogram *more)
{
	uint64_t mask = sum->mask | more->mask;
	size_t to = (size_t)__builtin_popcountll(mask);
	size_t own = (size_t)__builtin_popcountll(sum->mask);
	size_t other = (size_t)__builtin_popcountll(more->mask);

	if (mask != sum->mask)
		sum->counts = xreallocarray(sum->counts, to, sizeof(*sum->counts));
	/* Work from the highest bucket down, so that no count is overwritten before it is read. */
	for (uint64_t left = mask; left;) {
		uint64_t bit = UINT64_C(1) << (63 - __builtin_clzll(left));
		uint64_t count = sum->mask & bit ? sum->counts[--own] : 0;

		sum->counts[--to] = capped_sum(count, more->mask & bit ? more->counts[--other] : 0);
		left &= ~bit;
	}
	sum->mask = mask;
}

/* Unlike tally_count(), this includes waits that an earlier interval counted. */
static uint64_t waits_seen(const struct tally *tally)
{
	return capped_sum(tally->finished[PART_WHOLE].count, tally->in_progress[PART_WHOLE].count);
}

uint64_t tally_count(const struct tally *tally)
{
	return waits_seen(tally) - MIN(tally->carried[PART_WHOLE], waits_seen(tally));
}

uint64_t tally_timed(const struct tally *tally)
{
	return capped_sum(tally->finished[PART_WHOLE].total, tally->in_progress[PART_WHOLE].total);
}

uint64_t tally_total(const struct tally *tally)
{
	return capped_sum(tally_timed(tally), tally->sampled);
}

uint64_t tally_max(const struct tally *tally)
{
	struct lockmon_times all = {};

	times_add(&all, &tally->finished[PART_WHOLE]);
	times_add(&all, &tally->in_progress[PART_WHOLE]);
	return all.max;
}

bool tally_is_empty(const struct tally *tally)
{
	return !waits_seen(tally) && !tally_total(tally);
}

void amount_sum(struct amount *sum, struct amount more)
{
	sum->count = capped_sum(sum->count, more.count);
	sum->total = capped_sum(sum->total, more.total);
}

struct amount amount_minus(struct amount whole, struct amount part)
{
	return (struct amount){
		whole.count - MIN(whole.count, part.count),
		whole.total - MIN(whole.total, part.total)
	};
}

void amount_add(struct amount *amount, const struct tally *tally)
{
	amount_sum(amount, (struct amount){ tally_count(tally), tally_total(tally) });
}

void tally_add(struct tally *sum, const struct tally *more)
{
	if (waits_seen(more) && (!waits_seen(sum) || tally_max(more) > tally_max(sum)))
		sum->worst = more->worst;
	for (int part = 0; part < PART_COUNT; part++) {
		times_add(&sum->finished[part], &more->finished[part]);
		times_add(&sum->in_progress[part], &more->in_progress[part]);
		sum->carried[part] = capped_sum(sum->carried[part], more->carried[part]);
	}
	sum->sampled = capped_sum(sum->sampled, more->sampled);
	times_add(&sum->hold, &more->hold);
	sum->failed = capped_sum(sum->failed, more->failed);
	if (more->histogram.mask)
		histogram_add(&sum->histogram, &more->histogram);
}

void tally_release(struct tally *tally)
{
	free(tally->histogram.counts);
	*tally = (struct tally){};
}

static struct extent bucket_extent(const struct lockmon_times *times, unsigned int bucket)
{
	uint64_t low = MIN(MAX(lockmon_bucket_floor(bucket), times->min), times->max);
	uint64_t high = times->max;

	if (bucket + 1 < LOCKMON_BUCKETS)
		high = MIN(high, lockmon_bucket_floor(bucket + 1) - 1);
	return (struct extent){ (double)low, (double)MAX(low, high) };
}

/* Rounds @value, and clamps it between @low and @high. */
static uint64_t round_and_clamp(double value, uint64_t low, uint64_t high)
{
	if (value >= (double)high)
		return high;
	return value > (double)low ? (uint64_t)(value + 0.5) : MIN(low, high);
}

bool tally_percentile(const struct tally *tally, unsigned int percent, uint64_t *ns)
{
	const struct lockmon_times *times = &tally->finished[PART_WHOLE];
	uint64_t rank = times->count / 100 * percent + (times->count % 100 * percent + 99) / 100;
	const uint64_t *count = tally->histogram.counts;
	uint64_t seen = 0;

	for (uint64_t left = tally->histogram.mask; left; left &= left - 1, count++) {
		if (seen < rank && *count >= rank - seen) {
			struct extent extent = bucket_extent(times, __builtin_ctzll(left));
			double position = ((double)(rank - seen) - 0.5) / (double)*count;

			*ns = round_and_clamp(extent.low + (extent.high - extent.low) * position,
					      times->min, times->max);
		}
		seen = capped_sum(seen, *count);
	}
	/* The histogram is of whole waits, so it is no use if it does not match the count. */
	if (!rank || seen != times->count)
		return false;
	if (rank == times->count)
		*ns = times->max;
	else if (rank == 1)
		*ns = times->min;
	return true;
}

void tally_part(struct tally *out, const struct tally *tally, enum part part)
{
	out->finished[PART_WHOLE] = tally->finished[part];
	out->finished[part] = tally->finished[part];
	out->in_progress[PART_WHOLE] = tally->in_progress[part];
	out->in_progress[part] = tally->in_progress[part];
	out->carried[PART_WHOLE] = tally->carried[part];
	out->carried[part] = tally->carried[part];
	out->sampled = part == PART_SPIN ? tally->sampled : 0;
	/* A mutex wait can fail only when it is about to sleep, so spinning has no failures. */
	out->failed = part == PART_SLEEP ? MIN(tally->failed, tally->finished[part].count) : 0;
}

/* Scales the spinning and sleeping parts down by the same ratio as out[PART_WHOLE]. */
static void scale_parts(struct lockmon_times *out, const struct lockmon_times *times)
{
	double count = fraction(out[PART_WHOLE].count, times[PART_WHOLE].count);
	double total = fraction(out[PART_WHOLE].total, times[PART_WHOLE].total);

	for (int part = PART_SPIN; part < PART_COUNT; part++) {
		out[part] = times[part];
		out[part].count = round_and_clamp((double)times[part].count * count, 1,
						  times[part].count);
		out[part].total = round_and_clamp((double)times[part].total * total, 0,
						  times[part].total);
	}
}

/* Estimates the finished waits of @min_wait or more, assuming an even spread in each bucket. */
static void estimate_finished(struct tally *out, const struct tally *tally, uint64_t min_wait)
{
	const struct lockmon_times *times = &tally->finished[PART_WHOLE];
	struct lockmon_times *kept = &out->finished[PART_WHOLE];
	double time_kept = 0, time_all = 0;

	*kept = (struct lockmon_times){ .min = times->max, .max = times->max };
	for (unsigned int bucket = 0; bucket < LOCKMON_BUCKETS; bucket++) {
		uint64_t count = histogram_count(&tally->histogram, bucket);
		struct extent extent = bucket_extent(times, bucket);
		double cut = MAX(extent.low, (double)min_wait);
		double share = (extent.high - cut + 1) / (extent.high - extent.low + 1);

		time_all += (double)count * (extent.low + extent.high) / 2;
		count = round_and_clamp((double)count * share, bucket == lockmon_bucket(times->max),
					count);
		if (!count)
			continue;
		time_kept += (double)count * (cut + extent.high) / 2;
		kept->count = capped_sum(kept->count, count);
		kept->min = MIN(kept->min, round_and_clamp(cut, min_wait, times->max));
		histogram_add(&out->histogram,
			      &(struct histogram){ UINT64_C(1) << bucket, &count });
	}
	if (kept->count == 1)
		kept->min = times->max;
	kept->total = round_and_clamp((double)times->total * time_kept / MAX(time_all, 1),
				      times->max,
				      kept->count == 1 ? MIN(times->max, times->total) :
							 times->total);
	out->failed = round_and_clamp((double)tally->failed * fraction(kept->count, times->count),
				      0, tally->failed);
	scale_parts(out->finished, tally->finished);
}

/*
 * Waits in progress have no histogram. Of @times, the oldest has lasted @min_wait and the
 * youngest has not. This keeps as many of the rest as their total shows must have.
 */
static struct lockmon_times estimate_in_progress(const struct lockmon_times *times, uint64_t min_wait)
{
	uint64_t others = times->count - MIN(times->count, 2), shorter = min_wait - 1, longer = 0;
	uint64_t rest = times->total - MIN(times->total, times->min + times->max);
	uint64_t oldest = MIN(times->max, times->total);

	if (others && rest / others >= shorter && rest > others * shorter)
		longer = MIN((rest - others * shorter - 1) / (times->max - shorter) + 1, others);
	if (!longer)
		return (struct lockmon_times){ 1, oldest, times->max, times->max };
	rest -= (others - longer) * shorter;
	return (struct lockmon_times){ 1 + longer, oldest + rest, min_wait, times->max };
}

bool tally_longer(struct tally *out, const struct tally *tally, uint64_t min_wait)
{
	const struct lockmon_times *done = &tally->finished[PART_WHOLE];
	const struct lockmon_times *in_progress = &tally->in_progress[PART_WHOLE];
	struct tally whole = *tally, estimate = {};
	bool some_short = done->count && done->min < min_wait;
	bool exact = true;

	if (some_short) {
		whole = (struct tally){ .worst = tally->worst };
		if (done->max >= min_wait) {
			estimate_finished(&estimate, tally, min_wait);
			exact = false;
		}
	}
	for (int part = 0; part < PART_COUNT; part++)
		whole.in_progress[part] = in_progress->min >= min_wait ? tally->in_progress[part] :
								 (struct lockmon_times){};
	if (in_progress->count && in_progress->min < min_wait && in_progress->max >= min_wait) {
		whole.in_progress[PART_WHOLE] = estimate_in_progress(in_progress, min_wait);
		scale_parts(whole.in_progress, tally->in_progress);
		exact &= whole.in_progress[PART_WHOLE].count + 1 >= in_progress->count;
	}
	/* We cannot tell which waits were carried over. Those in progress are the likeliest. */
	for (int part = 0; some_short && part < PART_COUNT; part++)
		whole.carried[part] = MIN(tally->carried[part], whole.in_progress[part].count);
	/* A sample does not say how long its wait was. */
	whole.sampled = 0;
	estimate.worst = tally->worst;
	tally_add(out, &whole);
	tally_add(out, &estimate);
	tally_release(&estimate);
	/* A holder's share of a wait does not say how long the wait was. */
	return exact && (done->count || !done->total);
}
