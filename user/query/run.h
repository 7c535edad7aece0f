/* SPDX-License-Identifier: GPL-2.0 */
/* Runs a query from any source, and sends each report to the query's output. */
#ifndef LOCKMON_QUERY_RUN_H
#define LOCKMON_QUERY_RUN_H

#include "query/query.h"

/*
 * Prints @snapshot, which is already filtered. @style is the query's style, with
 * ->continued set after the first report. Returns 0, or -1 with an error, which ends the
 * run. It may change @snapshot, but must not keep any interned pointer after it returns.
 */
typedef int (*report_fn)(const struct query *query, struct snapshot *snapshot,
			 const struct style *style, FILE *out);

/*
 * Calls @report once, or once for each interval. Output goes to query->output, or else
 * to @stream. Returns the exit status of the query's command (0 if it has none), or -1
 * with an error.
 */
int query_run(const struct query *query, report_fn report, FILE *stream);

#endif
