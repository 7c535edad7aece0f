/* SPDX-License-Identifier: GPL-2.0 */
/* A snapshot filtered, grouped and sorted. */
#ifndef LOCKMON_MODEL_VIEW_H
#define LOCKMON_MODEL_VIEW_H

#include "model/column.h"
#include "model/filter.h"

/**
 * struct view_spec - what to make of a snapshot. Zero gives one row for all.
 * @by: the dimensions to group by. DIM_ADDRESS brings the lock's name along.
 * @filter: may be NULL; must outlive the view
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
	const struct filter *filter;
	enum column sort;
	size_t limit;
	bool raw_stacks;
	uint32_t stack_skip;
	uint32_t max_stack;
	bool call_sites;
	bool by_id;
	bool by_name;
};

#define VIEW_MAX_NOTES 12

/**
 * struct view - it borrows its snapshot
 * @snapshot: what it shows
 * @spec: how
 * @table: every row, sorted. If the snapshot has user stacks and @spec does not
 *	group by them, key.stack runs on from the kernel's frames into those.
 * @shown: how many of the rows are within the limit
 * @sum: of every row, shown or not
 * @coarse: waits that read "other" in a dimension of the view
 * @undecided: waits left out because they gave up what a filter asks about
 * @with_user_stack: waits that have a user stack
 * @estimated: the minimum wait was applied to histograms, not to waits
 * @notes: with @note_count: a sentence each on loss, lost detail, coverage and
 *	the like. Every format shows them, or the figures behind them.
 */
struct view {
	const struct snapshot *snapshot;
	struct view_spec spec;
	struct row_table table;
	size_t shown;
	struct tally sum;
	struct amount coarse;
	struct amount undecided;
	struct amount with_user_stack;
	bool estimated;
	char *notes[VIEW_MAX_NOTES];
	size_t note_count;
};

/* On failure, records an error and leaves nothing to release. */
int view_build(struct view *view, const struct snapshot *snapshot, const struct view_spec *spec);
void view_release(struct view *view);

/* A raw stack as @spec shows it. */
const struct stack *view_stack(const struct view_spec *spec, const struct stack *raw);

#endif
