/* SPDX-License-Identifier: GPL-2.0 */
/* The state of "lockmon top": its data, and which part of it is on the screen. */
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

/* A view, which it owns, and the rows of it that are listed. */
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
 * @stall: the longest recent stall, if its duration is not 0
 * @list: the snapshot grouped by @groupings[@grouping], without the rows that @search hides
 * @opened: in PANE_ROW, the opened row of @list, or NULL if it had no waits in this interval
 * @parts: in PANE_ROW, that row broken down by @tab's dimension
 * @waiters: the @waiter_count waits in progress that match @search, oldest first
 * @selected: an index into @list
 * @chosen: the selected row's key, so that the selection can follow it between intervals
 * @list_scroll: the first row of @list on the screen
 * @scroll: the first line on the screen, in the other panes
 * @page: how many lines fit on the screen; set by top_draw()
 * @fault: the error that stopped the capture, or NULL; owned
 */
struct top {
	struct view_spec spec;
	struct column_list figures;
	struct dim_list groupings[MAX_GROUPINGS];
	size_t grouping_count;
	size_t grouping;

	struct snapshot snapshot;
	bool has_snapshot;
	struct stall stall;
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

/* If @figures is empty, the default columns are used. */
void top_init(struct top *top, const struct view_spec *spec, const struct column_list *figures);
void top_release(struct top *top);

/* Takes over @snapshot, and shows it unless paused. */
void top_show(struct top *top, struct snapshot *snapshot);
/* Rebuilds the lists from the snapshot, after any change of data or settings. */
void top_update(struct top *top);
void top_select(struct top *top, size_t index);

/* The dimension that a tab groups by. TAB_LENGTHS uses the type, which every snapshot has. */
enum dim tab_dim(enum tab tab);
bool top_keeps(const struct top *top, enum dim dim);

#endif
