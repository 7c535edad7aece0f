/* SPDX-License-Identifier: GPL-2.0 */
/* A snapshot, grouped and sorted. */
#ifndef LOCKMON_MODEL_VIEW_H
#define LOCKMON_MODEL_VIEW_H

#include "model/column.h"
#include "model/notes.h"

/**
 * struct view_spec - what to make of a snapshot. Zero gives one row for all.
 * @by: the dimensions to group by, which the snapshot must have
 * @without_types: types whose rows are left out
 * @sort: always descending; rows without a value come last
 * @limit: the most rows to show, or 0 for all
 * @raw_stacks: start stacks @stack_skip frames in, rather than at the caller
 * @max_stack: the most kernel frames to keep after that, or 0 for all
 * @call_sites: callers keep their offsets; otherwise they are whole functions
 * @by_id: a thread that changed its name has one row, under the last name
 * @by_name: stacks are of whole functions, locks have no compiler's suffix and
 *	actors no ids, so that keys compare across boots and builds
 */
struct view_spec {
	struct dim_list by;
	uint32_t without_types;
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
 * struct view - it borrows its snapshot
 * @snapshot: what it shows
 * @spec: how. Its grouping also has the dimensions that are shown with those asked for.
 * @table: every row, sorted. If the snapshot has user stacks and @spec does not
 *	group by them, key.stack runs on from the kernel's frames into those.
 * @shown: how many of the rows are within the limit
 * @sum: of every row, shown or not
 * @coarse: waits that read "other" in a dimension of the view
 * @with_user_stack: waits that have a user stack
 * @notes: a sentence each on loss, lost detail, coverage and
 *	the like. Every format shows them, or the figures behind them.
 */
struct view {
	const struct snapshot *snapshot;
	struct view_spec spec;
	struct row_table table;
	size_t shown;
	struct tally sum;
	struct amount coarse;
	struct amount with_user_stack;
	struct string_list notes;
};

void view_build(struct view *view, const struct snapshot *snapshot, const struct view_spec *spec);
void view_release(struct view *view);

/* A raw stack as @spec shows it. */
const struct stack *view_stack(const struct view_spec *spec, const struct stack *raw);

#endif
