/* SPDX-License-Identifier: GPL-2.0 */
/* Columns on the screen: figures on the left, names on the right, as many as fit. */
#ifndef LOCKMON_TOP_GRID_H
#define LOCKMON_TOP_GRID_H

#include "format/layout.h"
#include "top/state.h"
#include "top/terminal.h"

/*
 * The lines from @y up to @end, onto which a longer run of lines is drawn. If it
 * scrolls, it shows @height of them, from @skip on, and @lines counts them all.
 */
struct window {
	int y;
	int end;
	size_t skip;
	size_t height;
	size_t lines;
};

/* Makes what is left of @window scroll. */
void window_scroll(struct window *window, size_t skip);
/* Takes the next line. Returns where it is, or -1 if it is out of sight. */
int window_next(struct window *window);
/* The same, and puts @text there. */
void window_text(struct window *window, int indent, enum tone tone, const char *text);

/* @duration turns sums into rates, and shares are of @sum. */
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
