/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A plan says where each of a query's filters is applied, which depends on the source. A
 * new capture applies as many as it can in the kernel, and the tool applies the rest. For a
 * file, or a capture that is already running, the tool applies them all.
 *
 * Functions return 0, or -1 with an error.
 */
#ifndef LOCKMON_QUERY_PLAN_H
#define LOCKMON_QUERY_PLAN_H

#include "query/session.h"

/**
 * struct plan - it borrows its query, and does not change once it is made
 * @query: the query that it carries out
 * @in_tool: the FILTER_* that plan_apply() applies
 * @to_verify: the FILTER_* whose names could not be looked up on this host. Each such name
 *	must occur in the rows, or a typo would look like a system with no contention.
 * @by_interval: the FILTER_* that are applied as each interval is cut, and not by plan_apply()
 * @dims: the dimensions to load from a file, or to keep in a new capture
 * @on_reading: the waits were captured without these filters, and are filtered as they are
 *	read
 */
struct plan {
	const struct query *query;
	uint32_t in_tool;
	uint32_t to_verify;
	uint32_t by_interval;
	uint32_t dims;
	bool on_reading;
};

void plan_for_files(struct plan *plan, const struct query *query);
/* Returns which of a file's lists to load, among SNAPSHOT_ALL. */
uint32_t plan_lists(const struct plan *plan);
void plan_for_running(struct plan *plan, const struct query *query, const struct session *session,
		      const struct capture_info *capture, bool by_interval);
/*
 * Also fills in the zeroed @spec, which borrows from @query. Fails if a filter names
 * something that this host does not have.
 */
int plan_for_new(struct plan *plan, const struct query *query, struct session *session,
		 struct capture_spec *spec, bool is_named);

/* Fails if @snapshot lacks a dimension that @plan needs. The error says how to get it. */
int plan_check_dims(const struct plan *plan, const struct snapshot *snapshot);
/* Fails if a name in one of the filters @which (FILTER_*) is in none of the @snapshots. */
int plan_check_names(const struct plan *plan, uint32_t which, const struct snapshot *snapshots,
		     size_t count);
/* Filters @snapshot, which has passed plan_check_dims(). */
void plan_apply(const struct plan *plan, struct snapshot *snapshot);

/* Whether every lock of -L exists on this host. This can take a second. */
bool plan_locks_exist(const struct plan *plan, struct session *session);

#endif
