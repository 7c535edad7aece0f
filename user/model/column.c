// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "model/column.h"
#include "util/error.h"
#include "util/parse.h"

const struct column_info columns[COLUMN_END] = {
	[COLUMN_TOTAL]	  = { "total", "wait_total", "total wait", "total_ns", UNIT_NS, 9, true },
	[COLUMN_COUNT]	  = { "count", "contended", "contended", "count", UNIT_NUMBER, 5, true },
	[COLUMN_SHARE]	  = { "share", "share", "share", "share", UNIT_SHARE, 6, false },
	[COLUMN_AVG]	  = { "avg", "avg_wait", "avg wait", "avg_ns", UNIT_NS, 9, false },
	[COLUMN_MIN]	  = { "min", "wait_min", "min wait", "min_ns", UNIT_NS, 9, false },
	[COLUMN_P50]	  = { "p50", "wait_p50", "p50 wait", "p50_ns", UNIT_NS, 9, false },
	[COLUMN_P99]	  = { "p99", "wait_p99", "p99 wait", "p99_ns", UNIT_NS, 9, false },
	[COLUMN_MAX]	  = { "max", "wait_max", "max wait", "max_ns", UNIT_NS, 9, false },
	[COLUMN_FAILED]	  = { "failed", "failed", "failed", "failed", UNIT_NUMBER, 5, true },
	[COLUMN_WAITING]  = { "waiting", "waiting", "waiting", "waiting", UNIT_NUMBER, 5, false },
	[COLUMN_SPIN]	  = { "spin", "wait_spin", "spin wait", "spin_ns", UNIT_NS, 9, true },
	[COLUMN_SLEEP]	  = { "sleep", "wait_sleep", "sleep wait", "sleep_ns", UNIT_NS, 9, true },
	[COLUMN_HOLD_AVG] = { "hold-avg", "avg_hold", "avg hold", "hold_avg_ns",
			      UNIT_NS, 9, false },
	[COLUMN_HOLD_MAX] = { "hold-max", "hold_max", "max hold", "hold_max_ns",
			      UNIT_NS, 9, false },
};

const struct column_list table_columns = { 6, {
	COLUMN_COUNT, COLUMN_TOTAL, COLUMN_SHARE, COLUMN_AVG, COLUMN_P99, COLUMN_MAX,
} };
const struct column_list top_columns = { 7, {
	COLUMN_TOTAL, COLUMN_COUNT, COLUMN_MAX, COLUMN_WAITING, COLUMN_AVG, COLUMN_SHARE,
	COLUMN_P99,
} };
const struct column_list csv_columns = { 8, {
	COLUMN_COUNT, COLUMN_TOTAL, COLUMN_MIN, COLUMN_MAX, COLUMN_P50, COLUMN_P99, COLUMN_FAILED,
	COLUMN_WAITING,
} };
const struct column_list perf_columns = { 4, {
	COLUMN_COUNT, COLUMN_TOTAL, COLUMN_MAX, COLUMN_AVG,
} };

char *column_names(void)
{
	char *all = NULL;

	for (int column = 0; column < COLUMN_END; column++)
		all = join(all, ", ", columns[column].name);
	return all;
}

int column_parse(const char *name)
{
	char *all;

	for (int column = 0; column < COLUMN_END; column++) {
		const struct column_info *info = &columns[column];

		if (keyword_is(name, info->name) || keyword_is(name, info->perf_name) ||
		    keyword_is(name, info->key))
			return column;
	}
	all = column_names();
	fail("unknown column '%s'; use one of perf's names, or choose from %s", name, all);
	free(all);
	return -1;
}

void column_list_add(struct column_list *list, enum column column)
{
	for (size_t i = 0; i < list->count; i++) {
		if (list->items[i] == column)
			return;
	}
	list->items[list->count++] = column;
}

static bool average(uint64_t total, uint64_t count, uint64_t *value)
{
	*value = count ? total / count : 0;
	return count;
}

/*
 * A row for one holder or one interval can include time from waits that are counted in
 * another row. Dividing its total by its count can then give more than the maximum, or less
 * than the minimum. Such an average would mislead, so report none.
 */
static bool average_wait(const struct tally *tally, uint64_t *value)
{
	bool all_finished = !tally->in_progress[PART_WHOLE].count;

	return average(tally_timed(tally), tally_count(tally), value) &&
	       *value <= tally_max(tally) &&
	       (!all_finished || *value >= tally->finished[PART_WHOLE].min);
}

/* Only mutex waits are split into spinning and sleeping. */
static bool part_total(const struct tally *tally, enum part part, uint64_t *value)
{
	*value = capped_sum(tally->finished[part].total, tally->in_progress[part].total);
	return *value || tally->finished[PART_SPIN].count || tally->finished[PART_SLEEP].count;
}

bool column_value(enum column column, const struct tally *tally, uint64_t *value)
{
	*value = 0;
	switch (column) {
	case COLUMN_COUNT:
		*value = tally_count(tally);
		return true;
	case COLUMN_AVG:
		return average_wait(tally, value);
	case COLUMN_MIN:
		*value = tally->finished[PART_WHOLE].min;
		return tally->finished[PART_WHOLE].count;
	case COLUMN_P50:
		return tally_percentile(tally, 50, value);
	case COLUMN_P99:
		return tally_percentile(tally, 99, value);
	case COLUMN_MAX:
		*value = tally_max(tally);
		return *value || tally_count(tally);
	case COLUMN_FAILED:
		*value = tally->failed;
		return true;
	case COLUMN_WAITING:
		*value = tally->in_progress[PART_WHOLE].count;
		return true;
	case COLUMN_SPIN:
		return part_total(tally, PART_SPIN, value);
	case COLUMN_SLEEP:
		return part_total(tally, PART_SLEEP, value);
	case COLUMN_HOLD_AVG:
		return average(tally->hold.total, tally->hold.count, value);
	case COLUMN_HOLD_MAX:
		*value = tally->hold.max;
		return tally->hold.count;
	default:
		*value = tally_total(tally);
		return true;
	}
}

const char *column_text(char buffer[TEXT_SIZE], enum column column, const struct tally *tally,
			const struct tally *sum)
{
	uint64_t value;

	if (!column_value(column, tally, &value))
		snprintf(buffer, TEXT_SIZE, "-");
	else if (columns[column].unit == UNIT_NS)
		text_duration(buffer, value);
	else if (columns[column].unit == UNIT_SHARE)
		snprintf(buffer, TEXT_SIZE, "%.1f%%", 100 * fraction(value, tally_total(sum)));
	else
		snprintf(buffer, TEXT_SIZE, "%" PRIu64, value);
	return buffer;
}
