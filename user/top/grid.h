/* SPDX-License-Identifier: GPL-2.0 */
/* Columns on the screen: figures on the left, names on the right, as many as fit. */
#ifndef LOCKMON_TOP_GRID_H
#define LOCKMON_TOP_GRID_H

#include "format/layout.h"
#include "top/state.h"
#include "top/terminal.h"

/*
 * The screen lines from @y up to @end, and the next line to draw is @y. Its content may be
 * longer than that. In a scrolling window, the first @skip lines are hidden, @height lines
 * are visible, and @lines counts all of them.
 */
struct window {
	int y;
	int end;
	size_t skip;
	size_t height;
	size_t lines;
};

/* Makes the rest of @window a scrolling area, scrolled down by @skip lines. */
void window_scroll(struct window *window, size_t skip);
/* Advances by one line. Returns its screen row, or -1 if it is scrolled out of sight. */
int window_next(struct window *window);
/* The same, and puts @text there. */
void window_text(struct window *window, int indent, enum tone tone, const char *text);

/* A table's layout. Totals are divided by @duration, and shares by @sum, which is borrowed. */
struct grid {
	struct layout layout;
	enum column sort;
	uint64_t duration;
	const struct tally *sum;
};

/* Chooses columns for the rows of @list. */
void grid_fit(struct grid *grid, const struct top *top, const struct row_list *list,
	      const struct dim_list *names, const struct tally *sum);
void grid_heading(const struct grid *grid, int y);
void grid_row(const struct grid *grid, int y, const struct row *row);

/* A heading, and then the waits in progress in the rest of @window. */
void grid_waiters(const struct top *top, struct window *window);

#endif
