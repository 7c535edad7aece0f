/* SPDX-License-Identifier: GPL-2.0 */
/* A snapshot, grouped and sorted. */
#ifndef LOCKMON_MODEL_VIEW_H
#define LOCKMON_MODEL_VIEW_H

#include "model/column.h"
#include "model/notes.h"

/**
 * struct view_spec - how to group and sort. A zeroed one gives a single row.
 * @by: the dimensions to group by, which the snapshot must have
 * @without_types: types whose rows are left out
 * @without_sampled: the types whose sampled time is left out
 * @sort: the column to sort by, descending. Rows with no value in it come last.
 * @limit: the most rows to show, or 0 for all
 * @raw_stacks: start stacks @stack_skip frames in, rather than at the caller
 * @max_stack: the most kernel frames to keep after that, or 0 for all
 * @call_sites: callers keep their offsets; otherwise they are whole functions
 * @by_id: a thread that changed its name has one row, under the last name
 * @by_name: drop offsets from stacks, compiler suffixes from locks and ids from tasks, so that
 *	keys match across boots and builds
 */
struct view_spec {
	struct dim_list by;
	uint32_t without_types;
	uint32_t without_sampled;
	enum column sort;
	size_t limit;
	bool raw_stacks;
	uint32_t stack_skip;
	uint32_t max_stack;
	bool call_sites;
	bool by_id;
	bool by_name;
};

/**
 * struct view - it owns its table, its notes and @blocked, and borrows its snapshot
 * @snapshot: what it shows
 * @spec: a copy of the spec, with the dimensions that are shown alongside added to its
 *	grouping
 * @table: every row, sorted. If the snapshot has user stacks and @spec does not group by them,
 *	they are appended to key.stack.
 * @shown: how many of the rows are within the limit
 * @sum: of every row, shown or not
 * @coarse: the waits that show as "other" in this view, because the store overflowed
 * @with_user_stack: waits that have a user stack
 * @blocked: the blocked waits by type and caller, whether or not they are also in @table.
 *	It is NULL if the snapshot has no figures for them, and has no notes of its own.
 * @notes: sentences about lost waits, overflow, coverage and so on. Every format shows either
 *	these or the numbers behind them.
 */
struct view {
	const struct snapshot *snapshot;
	struct view_spec spec;
	struct row_table table;
	size_t shown;
	struct tally sum;
	struct amount coarse;
	struct amount with_user_stack;
	struct view *blocked;
	struct string_list notes;
};

void view_build(struct view *view, const struct snapshot *snapshot, const struct view_spec *spec);
void view_release(struct view *view);

/* The time in lock waits, and in blocked waits. */
uint64_t view_lock_time(const struct view *view);
uint64_t view_blocked_time(const struct view *view);
/* Whether there are blocked waits that are not among the rows. */
bool view_omits_blocked(const struct view *view);

/* Trims a raw stack as @spec asks. The result is interned. */
const struct stack *view_stack(const struct view_spec *spec, const struct stack *raw);

#endif
