/* SPDX-License-Identifier: GPL-2.0 */
/* What "lockmon top" shows, and how keys change that. */
#ifndef LOCKMON_TOP_STATE_H
#define LOCKMON_TOP_STATE_H

#include "model/view.h"

#define MAX_GROUPINGS	(DIM_COUNT + 1)
#define SEARCH_SIZE	64

enum pane {
	PANE_LIST,
	PANE_ROW,	/* one row of the list, opened */
	PANE_WAITERS,
	PANE_HELP,
};

enum tab {
	TAB_CALLERS,
	TAB_STACKS,
	TAB_HOLDERS,
	TAB_LENGTHS,
	TAB_COUNT
};

/* Those rows of a view that are on show. */
struct row_list {
	struct view view;
	const struct row **rows;
	size_t count;
};

/**
 * struct top - it owns its snapshot
 * @spec: the stack limits and order; its grouping is the user's --by
 * @figures: the columns to show if there is room, those that matter most first
 * @snapshot: the last interval, if @has_snapshot
 * @list: the snapshot by the current one of @groupings, less what @search hides
 * @opened: in PANE_ROW, the row of @list, or NULL if it had no waits this time
 * @parts: in PANE_ROW, the parts of that row that @tab tells apart
 * @waiters: with @waiter_count; those that @search finds, oldest first
 * @selected: an index into @list
 * @chosen: its key, which the selection follows from one interval to the next
 * @list_scroll: the first row of @list on the screen
 * @scroll: the first line on the screen, in the other panes
 * @page: how many lines fit. Drawing sets it, and keeps the scrolls in bounds.
 * @fault: why there will be no more intervals, or NULL
 */
struct top {
	struct view_spec spec;
	struct column_list figures;
	struct dim_list groupings[MAX_GROUPINGS];
	size_t grouping_count;
	size_t grouping;

	struct snapshot snapshot;
	bool has_snapshot;
	struct row_list list;
	const struct row *opened;
	struct row_list parts;
	const struct waiter **waiters;
	size_t waiter_count;

	enum pane pane;
	enum tab tab;
	size_t selected;
	struct row chosen;
	size_t list_scroll;
	size_t scroll;
	size_t page;
	char search[SEARCH_SIZE];
	bool typing;
	bool paused;
	bool from_file;
	char *fault;
};

/* Empty @figures gives the usual ones. */
void top_init(struct top *top, const struct view_spec *spec, const struct column_list *figures);
void top_release(struct top *top);

/* Takes over @snapshot, and shows it unless paused. */
void top_show(struct top *top, struct snapshot *snapshot);
/* Works out again what is on the screen, after a change. */
void top_update(struct top *top);
void top_select(struct top *top, size_t index);

/* The dimension that a tab is about; for TAB_LENGTHS, one that is always kept. */
enum dim tab_dim(enum tab tab);
bool top_keeps(const struct top *top, enum dim dim);

#endif
