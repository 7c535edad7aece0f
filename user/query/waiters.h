/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the waits in progress, which the module finds by looking at every task. */
#ifndef LOCKMON_QUERY_WAITERS_H
#define LOCKMON_QUERY_WAITERS_H

#include "query/query.h"
#include "query/session.h"

/*
 * Adds them to @snapshot. The capture @name, or else the session's own, says when those that it
 * saw began. Returns 0, or -1 with an error.
 */
int waiters_read(struct session *session, const char *name, struct snapshot *snapshot);
/* Applies @query's filters to the waiters that no capture saw, and so no capture has filtered. */
void waiters_filter_found(const struct query *query, struct snapshot *snapshot);

#endif
