/* SPDX-License-Identifier: GPL-2.0 */
/* The numeric columns of a report. Printing (-F) and sorting (-k) use the same table. */
#ifndef LOCKMON_MODEL_COLUMN_H
#define LOCKMON_MODEL_COLUMN_H

#include "model/tally.h"
#include "util/text.h"

enum column {
	COLUMN_TOTAL,
	COLUMN_COUNT,
	COLUMN_SHARE,
	COLUMN_AVG,
	COLUMN_MIN,
	COLUMN_P50,
	COLUMN_P99,
	COLUMN_MAX,
	COLUMN_FAILED,
	COLUMN_WAITING,
	COLUMN_SPIN,
	COLUMN_SLEEP,
	COLUMN_HOLD_AVG,
	COLUMN_HOLD_MAX,
	COLUMN_END
};

enum unit {
	UNIT_NUMBER,
	UNIT_NS,
	UNIT_SHARE,	/* nanoseconds, shown as a percentage of the view's total */
};

struct column_info {
	const char *name;	/* for -k and -F, and as a heading */
	const char *perf_name;	/* perf's name, which -k and -F also accept */
	const char *perf_heading;
	const char *key;	/* in JSON and CSV */
	enum unit unit;
	int width;		/* of a typical value, in characters */
	bool cumulative;		/* it adds up over time, so it can be shown as a rate */
};

struct column_list {
	size_t count;
	enum column items[COLUMN_END];
};

extern const struct column_info columns[COLUMN_END];

/* The default columns of each kind of report. On a narrow screen, top drops its last ones. */
extern const struct column_list table_columns, top_columns, csv_columns, perf_columns;

/* "total, count, ...". The caller frees it. */
char *column_names(void);
/* Returns an enum column, or -1 with an error. */
int column_parse(const char *name);
/* Appends @column, unless it is there. */
void column_list_add(struct column_list *list, enum column column);

/* False if @tally has no such figure, like a minimum with no finished wait. */
bool column_value(enum column column, const struct tally *tally, uint64_t *value);
/* Formats a value as "13.64 us", "41.2%" (of @sum) or "-". Returns @buffer. */
const char *column_text(char buffer[TEXT_SIZE], enum column column, const struct tally *tally,
			const struct tally *sum);

#endif
