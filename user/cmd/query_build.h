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
/* Leaves query->format NULL for perf's layout, and sets it for one of dump's formats. */
int query_for_contention(struct query *query, const struct options *options);
int query_for_record(struct query *query, const struct options *options);
int query_for_stalls(struct query *query, const struct options *options);
int query_for_top(struct query *query, const struct options *options);
int query_for_diff(struct query *query, const struct options *options);
int query_for_start(struct query *query, const struct options *options);

/* The name of the capture to start or stop. It is borrowed from @options. */
const char *options_capture_name(const struct options *options);

#endif
