/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns a command line into a query. Every default, and every rule about what one flag
 * implies for another, is in query_build.c.
 *
 * Each function fills in @query, which borrows from @options. It returns 0, or -1 with
 * an error if the command cannot do what the flags ask.
 */
#ifndef LOCKMON_CMD_QUERY_BUILD_H
#define LOCKMON_CMD_QUERY_BUILD_H

#include "cmd/options.h"

#define DEFAULT_SNAPSHOT_FILE "lockmon.json"

int query_for_dump(struct query *query, const struct options *options);
/* The query has a format if the report is to be one of dump's, and none for perf's. */
int query_for_contention(struct query *query, const struct options *options);
int query_for_record(struct query *query, const struct options *options);
int query_for_top(struct query *query, const struct options *options);
int query_for_diff(struct query *query, const struct options *options);
int query_for_start(struct query *query, const struct options *options);

/* The capture that start and stop are about. */
const char *options_capture_name(const struct options *options);

#endif
