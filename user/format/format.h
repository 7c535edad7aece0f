/* SPDX-License-Identifier: GPL-2.0 */
/* The output formats. Each prints a view, and the caller checks the stream for write errors. */
#ifndef LOCKMON_FORMAT_FORMAT_H
#define LOCKMON_FORMAT_FORMAT_H

#include <stdio.h>

#include "model/view.h"

struct style {
	struct column_list columns;	/* -F; if empty, the format chooses */
	const char *separator;		/* -x, or NULL */
	bool verbose;
	bool quiet;
	bool histogram;
	bool repeated;			/* one of the reports of -I */
	bool continued;			/* and not the first of them */
};

/* diff, status and --waiting can print only a table or JSON. */
enum format_kind {
	FORMAT_OTHER,
	FORMAT_TABLE,
	FORMAT_JSON,
};

/**
 * struct format - an entry in the table of formats
 * @name: for --format
 * @kind: whether it is the table, JSON or neither
 * @endings: of the file names that choose this format, with commas between them; or NULL
 * @default_by: the grouping, unless --by is given
 * @always_by: dimensions that are added to any grouping
 * @binary: it must not be written to a terminal
 * @single: it makes one document, so it cannot be repeated with -I
 * @shows_waiters: it mentions tasks that are stuck, even if no capture saw their waits begin
 * @has_counters: no sum that it shows may be less than in an earlier report
 * @check: rejects a view that it cannot print, before the capture starts; may be NULL
 * @print: returns 0, or -1 with an error
 */
struct format {
	const char *name;
	enum format_kind kind;
	const char *endings;
	const char *default_by;
	uint32_t always_by;
	bool binary;
	bool single;
	bool shows_waiters;
	bool has_counters;
	int (*check)(const struct view_spec *spec);
	int (*print)(FILE *out, const struct view *view, const struct style *style);
};

/* Returns NULL, with an error, if there is none. */
const struct format *format_find(const char *name);
/* The format that the ending of @path stands for, or else the table. @path may be NULL. */
const struct format *format_for_file(const char *path);
struct dim_list format_default_by(const struct format *format);
/* "table, json, ...". The caller frees it. */
char *format_names(void);

int table_print(FILE *out, const struct view *view, const struct style *style);
int json_print(FILE *out, const struct view *view, const struct style *style);
int csv_print(FILE *out, const struct view *view, const struct style *style);
int folded_print(FILE *out, const struct view *view, const struct style *style);
int pprof_print(FILE *out, const struct view *view, const struct style *style);
int flamegraph_print(FILE *out, const struct view *view, const struct style *style);
int prometheus_check(const struct view_spec *spec);
int prometheus_print(FILE *out, const struct view *view, const struct style *style);

#endif
