/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where each of a query's filters runs, once the source is known. A new capture does
 * as much as it can in the kernel. The tool does the rest, and all of it for a file or
 * for a capture that is already running.
 *
 * Functions return 0, or -1 with an error.
 */
#ifndef LOCKMON_QUERY_PLAN_H
#define LOCKMON_QUERY_PLAN_H

#include "query/session.h"

/**
 * struct plan - it borrows its query, and does not change once it is made
 * @query: what it is for
 * @in_tool: the FILTER_* that plan_apply() applies
 * @to_verify: those of them whose names could not be looked up on this host. Such a
 *	name must occur in the rows, or a typo would pass for a quiet system.
 * @dims: what to load from a file, or to keep in a new capture
 * @on_reading: the waits were captured without these filters
 */
struct plan {
	const struct query *query;
	uint32_t in_tool;
	uint32_t to_verify;
	uint32_t dims;
	bool on_reading;
};

void plan_for_files(struct plan *plan, const struct query *query);
void plan_for_running(struct plan *plan, const struct query *query, const struct session *session,
		      const struct capture_info *capture);
/*
 * Also fills in the zeroed @spec, which borrows from @query. Fails if a filter names
 * something that this host does not have.
 */
int plan_for_new(struct plan *plan, const struct query *query, struct session *session,
		 struct capture_spec *spec);

/* Fails, saying how to get them, unless @snapshot has the dimensions that @plan needs. */
int plan_check_dims(const struct plan *plan, const struct snapshot *snapshot);
/* Fails if a name of @which, a set of FILTER_*, occurs in none of the @count @snapshots. */
int plan_check_names(const struct plan *plan, uint32_t which, const struct snapshot *snapshots,
		     size_t count);
/* Filters @snapshot, which has passed plan_check_dims(). */
void plan_apply(const struct plan *plan, struct snapshot *snapshot);

/* Whether every lock of -L exists on this host. This can take a second. */
bool plan_locks_exist(const struct plan *plan, struct session *session);

#endif
