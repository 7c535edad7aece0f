/* SPDX-License-Identifier: GPL-2.0 */
/* The heading of a report. The caller frees the strings that these functions return. */
#ifndef LOCKMON_FORMAT_SUMMARY_H
#define LOCKMON_FORMAT_SUMMARY_H

#include "model/view.h"

/* "547 waits in 3.20 s, 18.79 s in total (on average 5.9 tasks waiting)" */
char *summary_totals(const struct view *view);
/*
 * "Tasks waited 20.1 s in all: 6.5% for locks, 93.5% blocked otherwise", or NULL if
 * nothing waited or one kind of wait was not measured.
 */
char *summary_proportion(const struct view *view);
/* "From capture 'default' on web1 (6.12.1), 2027-01-02 03:12:00 to 03:13:00 UTC" */
char *summary_origin(const struct snapshot *snapshot);

/* Prints the origin and a line for each of @notes, all after @indent spaces. */
void summary_print_origin(FILE *out, int indent, const struct snapshot *snapshot,
			  const struct string_list *notes);
/* Prints the totals on the current line, and then the proportion and the same. */
void summary_print(FILE *out, int indent, const struct view *view);

#endif
