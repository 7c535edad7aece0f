// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "format/histogram.h"
#include "util/text.h"

/* If the waits span more buckets than this, each bar covers a power of two (two buckets). */
#define MAX_FINE_BARS 12

static const char full_bar[] = "################################";

/* The buckets from @first up to, but not including, @end. */
struct bar {
	unsigned int first;
	unsigned int end;
	uint64_t count;
};

static size_t make_bars(struct bar bars[LOCKMON_BUCKETS], const struct histogram *histogram)
{
	unsigned int bucket = __builtin_ctzll(histogram->mask);
	unsigned int last = 63 - __builtin_clzll(histogram->mask);
	bool doublings = last - bucket >= MAX_FINE_BARS;
	size_t count = 0;

	/* Bucket 0 stands alone. After it, each power of two starts at an odd bucket. */
	if (doublings && bucket && bucket % 2 == 0)
		bucket--;
	while (bucket <= last) {
		struct bar bar = { .first = bucket };

		bar.end = MIN(bucket + (doublings && bucket ? 2 : 1), LOCKMON_BUCKETS);
		while (bucket < bar.end)
			bar.count = capped_sum(bar.count, histogram_count(histogram, bucket++));
		bars[count++] = bar;
	}
	return count;
}

static void print_bar(FILE *out, const struct bar *bar, uint64_t tallest, uint64_t all)
{
	int length = (int)(fraction(bar->count, tallest) * (sizeof(full_bar) - 1));
	char from[TEXT_SIZE], to[TEXT_SIZE] = "";

	if (bar->end < LOCKMON_BUCKETS)
		text_duration(to, lockmon_bucket_floor(bar->end));
	/* Draw at least one '#' for any count, since a single slow wait may be the point. */
	fprintf(out, "    %9s .. %9s %10" PRIu64 " %5.1f%% |%.*s\n",
		text_duration(from, lockmon_bucket_floor(bar->first)), to, bar->count,
		100 * fraction(bar->count, all), MAX(length, !!bar->count), full_bar);
}

void histogram_print(FILE *out, const struct tally *tally)
{
	uint64_t waiting = tally->in_progress[PART_WHOLE].count, tallest = 0, all = 0;
	struct bar bars[LOCKMON_BUCKETS];
	size_t count = tally->histogram.mask ? make_bars(bars, &tally->histogram) : 0;

	for (size_t i = 0; i < count; i++) {
		tallest = MAX(tallest, bars[i].count);
		all = capped_sum(all, bars[i].count);
	}
	for (size_t i = 0; i < count; i++)
		print_bar(out, &bars[i], tallest, all);
	if (waiting)
		fprintf(out, "    %22s %10" PRIu64 "\n", "still waiting", waiting);
}
