// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "model/rate.h"
#include "top/grid.h"

#define MIN_FIGURES	3
#define AGE_WIDTH	11
/* Column widths come from this many rows past the cursor. Measuring all would be slow. */
#define ROWS_MEASURED	200

void window_scroll(struct window *window, size_t skip)
{
	window->skip = skip;
	window->height = (size_t)MAX(window->end - window->y, 0);
	window->lines = 0;
}

int window_next(struct window *window)
{
	if (window->lines++ < window->skip || window->y >= window->end)
		return -1;
	return window->y++;
}

void window_text(struct window *window, int indent, enum tone tone, const char *text)
{
	int y = window_next(window);

	if (y < 0)
		return;
	terminal_put(y, indent, terminal_width(), text);
	terminal_tint(y, 0, terminal_width(), tone);
}

/* The width includes the gap before the column. */
static int figure_width(enum column column)
{
	char heading[TEXT_SIZE];

	return MAX(columns[column].width, (int)strlen(rate_heading(heading, column))) + LAYOUT_GAP;
}

static int figures_width(const struct grid *grid)
{
	int width = 0;

	for (size_t i = 0; i < grid->layout.figures.count; i++)
		width += figure_width(grid->layout.figures.items[i]);
	return width;
}

static int names_width(const struct grid *grid)
{
	int width = 0;

	for (size_t i = 0; i < grid->layout.names.count; i++)
		width += LAYOUT_GAP + grid->layout.widths[i];
	return width;
}

static void narrow_names(struct grid *grid, int room)
{
	while (names_width(grid) > room) {
		int *widest = grid->layout.widths;

		for (size_t i = 0; i < grid->layout.names.count; i++)
			if (grid->layout.widths[i] >= *widest)
				widest = &grid->layout.widths[i];
		if (*widest <= 1)
			return;
		--*widest;
	}
}

/* Picks columns in order of importance, for as long as they leave room for the names. */
static void choose_figures(struct grid *grid, const struct column_list *wanted)
{
	int room = terminal_width() - names_width(grid) - figure_width(grid->sort);
	uint32_t chosen = BIT(grid->sort);

	for (size_t i = 0; i < wanted->count; i++) {
		enum column column = wanted->items[i];

		/* Omit the average by holder: the total includes waits that other rows count. */
		if (column == grid->sort ||
		    (column == COLUMN_AVG && grid->layout.names.set & BIT(DIM_HOLDER)))
			continue;
		room -= figure_width(column);
		if (room >= 0 || __builtin_popcount(chosen) < MIN_FIGURES)
			chosen |= BIT(column);
	}
	for (unsigned int column = 0; column < COLUMN_END; column++)
		if (chosen & BIT(column))
			column_list_add(&grid->layout.figures, column);
}

void grid_fit(struct grid *grid, const struct top *top, const struct row_list *list,
	      const struct dim_list *names, const struct tally *sum)
{
	*grid = (struct grid){
		.sort = top->spec.sort,
		.duration = top->snapshot.duration,
		.sum = sum,
	};
	layout_init_names(&grid->layout, names);
	for (size_t i = 0; i < MIN(list->count, top->selected + ROWS_MEASURED); i++)
		layout_measure(&grid->layout, list->rows[i], terminal_width());
	choose_figures(grid, &top->figures);
	narrow_names(grid, terminal_width() - figures_width(grid));
}

static void put_right(int y, int x, int width, const char *text)
{
	int length = MIN((int)strlen(text), width - 1);

	terminal_put(y, x + width - length, length, text);
}

/* Draws @row's names, or the headings if it is NULL. */
static void put_names(const struct grid *grid, int y, int x, const struct row *row)
{
	for (size_t i = 0; i < grid->layout.names.count; i++) {
		int width = grid->layout.widths[i];
		struct cell cell;
		char *label;

		cell_fill(&cell, row, grid->layout.names.items[i]);
		label = xasprintf("%s%s", cell.name, cell.suffix);
		terminal_put(y, x + LAYOUT_GAP, width, label);
		x += LAYOUT_GAP + width;
		free(label);
	}
}

void grid_heading(const struct grid *grid, int y)
{
	int x = 0, sorted = 0;

	for (size_t i = 0; i < grid->layout.figures.count; i++) {
		enum column column = grid->layout.figures.items[i];
		char heading[TEXT_SIZE];

		put_right(y, x, figure_width(column), rate_heading(heading, column));
		if (column == grid->sort)
			sorted = x;
		x += figure_width(column);
	}
	put_names(grid, y, x, NULL);
	terminal_tint(y, 0, terminal_width(), TONE_HEADING);
	terminal_tint(y, sorted + 1, figure_width(grid->sort), TONE_SORTED);
}

void grid_row(const struct grid *grid, int y, const struct row *row)
{
	int x = 0;

	for (size_t i = 0; i < grid->layout.figures.count; i++) {
		enum column column = grid->layout.figures.items[i];
		char text[TEXT_SIZE];
		uint64_t value;

		if (columns[column].cumulative && column_value(column, &row->tally, &value))
			rate_text(text, per_second(value, grid->duration), columns[column].unit);
		else
			column_text(text, column, &row->tally, grid->sum);
		put_right(y, x, figure_width(column), text);
		x += figure_width(column);
	}
	put_names(grid, y, x, row);
}

static struct row waiter_row(const struct top *top, size_t index)
{
	struct row row = { .key = top->waiters[index]->key };

	row.key.caller = stack_caller_frame(row.key.stack)->function;
	return row;
}

void grid_waiters(const struct top *top, struct window *window)
{
	const struct dim_list names = {
		.count = 4, { DIM_TASK, DIM_LOCK, DIM_HOLDER, DIM_CALLER }
	};
	struct grid grid = {};
	char age[1 + TEXT_SIZE];

	layout_init_names(&grid.layout, &names);
	for (size_t i = 0; i < MIN(top->waiter_count, top->scroll + ROWS_MEASURED); i++) {
		struct row row = waiter_row(top, i);

		layout_measure(&grid.layout, &row, terminal_width());
	}
	narrow_names(&grid, terminal_width() - AGE_WIDTH);

	put_right(window->y, 0, AGE_WIDTH, "waited");
	put_names(&grid, window->y, AGE_WIDTH, NULL);
	terminal_tint(window->y++, 0, terminal_width(), TONE_HEADING);
	window_scroll(window, top->scroll);
	for (size_t i = 0; i < top->waiter_count; i++) {
		int y = window_next(window);
		struct row row;

		if (y < 0)
			continue;
		row = waiter_row(top, i);
		/* The age of a wait that no capture saw begin is a lower bound. */
		*age = '>';
		text_duration(age + 1, top->waiters[i]->age);
		put_right(y, 0, AGE_WIDTH, age + !top->waiters[i]->found);
		put_names(&grid, y, AGE_WIDTH, &row);
	}
}
