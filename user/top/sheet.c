// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "model/rate.h"
#include "top/sheet.h"

#define GAP		2
#define LEAST_FIGURES	3
#define AGE_WIDTH	11
/* Names are measured this far down, which is further than people read. */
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

char *row_label(const struct row *row, enum dim dim)
{
	const struct actor *actor = row_actor(row, dim);
	char buffer[TEXT_SIZE];

	if (actor && actor->id)
		return xasprintf("%s (%" PRIu32 ")", actor->name, actor->id);
	return xstrdup(row_text(row, dim, buffer));
}

/* With the gap before it. */
static int figure_width(enum column column)
{
	return columns[column].unit == UNIT_NS ? 11 : columns[column].unit == UNIT_SHARE ? 7 :
	       column_accrues(column) ? 9 : 8;
}

static int figures_width(const struct sheet *sheet)
{
	int width = 0;

	for (size_t i = 0; i < sheet->figures.count; i++)
		width += figure_width(sheet->figures.items[i]);
	return width;
}

static int names_width(const struct sheet *sheet)
{
	int width = 0;

	for (size_t i = 0; i < sheet->names.count; i++)
		width += GAP + sheet->widths[i];
	return width;
}

static void measure_names(struct sheet *sheet, const struct row *row)
{
	for (size_t i = 0; i < sheet->names.count; i++) {
		char *label = row ? row_label(row, sheet->names.items[i]) :
				    xstrdup(dim_table[sheet->names.items[i]].name);

		sheet->widths[i] = MAX(sheet->widths[i],
				       (int)MIN(text_width(label), (size_t)terminal_width()));
		free(label);
	}
}

static void narrow_names(struct sheet *sheet, int room)
{
	while (names_width(sheet) > room) {
		int *widest = sheet->widths;

		for (size_t i = 0; i < sheet->names.count; i++)
			if (sheet->widths[i] >= *widest)
				widest = &sheet->widths[i];
		if (*widest <= 1)
			return;
		--*widest;
	}
}

/* The figures that matter most, as far as they leave room for the names. */
static void choose_figures(struct sheet *sheet, const struct column_list *wanted)
{
	int room = terminal_width() - names_width(sheet) - figure_width(sheet->sort);
	uint32_t chosen = BIT(sheet->sort);

	for (size_t i = 0; i < wanted->count; i++) {
		enum column column = wanted->items[i];

		/* A holder's row has parts of waits that it does not count: no mean is fair. */
		if (column == sheet->sort ||
		    (column == COLUMN_AVG && sheet->names.set & BIT(DIM_HOLDER)))
			continue;
		room -= figure_width(column);
		if (room >= 0 || __builtin_popcount(chosen) < LEAST_FIGURES)
			chosen |= BIT(column);
	}
	for (unsigned int column = 0; column < COLUMN_END; column++)
		if (chosen & BIT(column))
			column_list_add(&sheet->figures, column);
}

void sheet_fit(struct sheet *sheet, const struct top *top, const struct listing *listing,
	       const struct dim_list *names, const struct tally *sum)
{
	*sheet = (struct sheet){
		.names = *names,
		.sort = top->spec.sort,
		.duration = top->snapshot.duration,
		.sum = sum,
	};
	measure_names(sheet, NULL);
	for (size_t i = 0; i < MIN(listing->count, top->selected + ROWS_MEASURED); i++)
		measure_names(sheet, listing->rows[i]);
	choose_figures(sheet, &top->figures);
	narrow_names(sheet, terminal_width() - figures_width(sheet));
}

static void put_right(int y, int x, int width, const char *text)
{
	int length = MIN((int)strlen(text), width - 1);

	terminal_put(y, x + width - length, length, text);
}

/* With no @row, the headings. */
static void put_names(const struct sheet *sheet, int y, int x, const struct row *row)
{
	for (size_t i = 0; i < sheet->names.count; i++) {
		enum dim dim = sheet->names.items[i];
		char *label = row ? row_label(row, dim) : xstrdup(dim_table[dim].name);

		terminal_put(y, x + GAP, sheet->widths[i], label);
		x += GAP + sheet->widths[i];
		free(label);
	}
}

void sheet_heading(const struct sheet *sheet, int y)
{
	int x = 0, sorted = 0;

	for (size_t i = 0; i < sheet->figures.count; i++) {
		enum column column = sheet->figures.items[i];
		char heading[TEXT_SIZE];

		snprintf(heading, sizeof(heading), "%s%s", columns[column].name,
			 column_accrues(column) ? "/s" : "");
		put_right(y, x, figure_width(column), heading);
		if (column == sheet->sort)
			sorted = x;
		x += figure_width(column);
	}
	put_names(sheet, y, x, NULL);
	terminal_tint(y, 0, terminal_width(), TONE_HEADING);
	terminal_tint(y, sorted + 1, figure_width(sheet->sort), TONE_SORTED);
}

void sheet_row(const struct sheet *sheet, int y, const struct row *row)
{
	int x = 0;

	for (size_t i = 0; i < sheet->figures.count; i++) {
		enum column column = sheet->figures.items[i];
		char text[TEXT_SIZE];
		uint64_t value;

		if (column_accrues(column) && column_value(column, &row->tally, &value))
			rate_text(text, per_second(value, sheet->duration), columns[column].unit);
		else
			column_text(text, column, &row->tally, sheet->sum);
		put_right(y, x, figure_width(column), text);
		x += figure_width(column);
	}
	put_names(sheet, y, x, row);
}

static struct row waiter_row(const struct top *top, size_t index)
{
	struct row row = { .key = top->waiters[index]->key };

	row.key.caller = stack_caller_frame(row.key.stack)->function;
	return row;
}

void sheet_waiters(const struct top *top, struct window *window)
{
	struct sheet sheet = {
		.names = { .count = 4, .items = { DIM_TASK, DIM_LOCK, DIM_HOLDER, DIM_CALLER } },
	};
	char age[TEXT_SIZE];

	measure_names(&sheet, NULL);
	for (size_t i = 0; i < MIN(top->waiter_count, top->scroll + ROWS_MEASURED); i++) {
		struct row row = waiter_row(top, i);

		measure_names(&sheet, &row);
	}
	narrow_names(&sheet, terminal_width() - AGE_WIDTH);

	put_right(window->y, 0, AGE_WIDTH, "waited");
	put_names(&sheet, window->y, AGE_WIDTH, NULL);
	terminal_tint(window->y++, 0, terminal_width(), TONE_HEADING);
	window_scroll(window, top->scroll);
	for (size_t i = 0; i < top->waiter_count; i++) {
		int y = window_next(window);
		struct row row;

		if (y < 0)
			continue;
		row = waiter_row(top, i);
		put_right(y, 0, AGE_WIDTH, text_duration(age, top->waiters[i]->age));
		put_names(&sheet, y, AGE_WIDTH, &row);
	}
}
