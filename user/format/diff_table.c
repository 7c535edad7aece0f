// SPDX-License-Identifier: GPL-2.0
/* diff's table: each column before and after, and the change in the column that sorts the rows. */
#include <string.h>

#include "format/diff.h"
#include "format/layout.h"
#include "format/summary.h"
#include "model/rate.h"

#define CELL		"%11s"
#define CELL_WIDTH	11
#define RATIO		"%7s"
#define RATIO_WIDTH	7

/* The first of the layout's figures sorts the rows. */
struct diff_table {
	FILE *out;
	const struct comparison *comparison;
	struct layout layout;
};

static void print_headings(const struct diff_table *table)
{
	char heading[TEXT_SIZE];

	for (size_t i = 0; i < table->layout.figures.count; i++) {
		rate_heading(heading, table->layout.figures.items[i]);
		fprintf(table->out, "%*s" CELL, i == 1 ? 2 * CELL_WIDTH + RATIO_WIDTH : CELL_WIDTH,
			heading, heading);
	}
	putc('\n', table->out);
	for (size_t i = 0; i < table->layout.figures.count; i++) {
		fprintf(table->out, CELL CELL, side_name(SIDE_BEFORE), side_name(SIDE_AFTER));
		if (!i)
			fprintf(table->out, CELL RATIO, "change", "");
	}
	layout_print_names(table->out, &table->layout, NULL);
}

static const char *ratio_text(char buffer[TEXT_SIZE], double before, double after)
{
	if (before == after)
		return "";
	if (!before || !after)
		return before ? "gone" : "new";
	if (after < 10 * before)
		snprintf(buffer, TEXT_SIZE, "%+.0f%%", 100 * (after - before) / before);
	else
		snprintf(buffer, TEXT_SIZE, after < 1e4 * before ? "x%.0f" : "x%.0e",
			 after / before);
	return buffer;
}

static void print_figure(const struct diff_table *table, const struct change *change, size_t i)
{
	enum column column = table->layout.figures.items[i];
	char text[TEXT_SIZE], growth[TEXT_SIZE + 1];
	double values[SIDE_COUNT], delta;
	uint64_t unused;

	for (unsigned int side = 0; side < SIDE_COUNT; side++) {
		const struct tally *tally = change->tally[side];

		values[side] = change_value(table->comparison, change, side, column);
		fprintf(table->out, CELL, tally && column_value(column, tally, &unused) ?
			rate_text(text, values[side], columns[column].unit) : "-");
	}
	if (i)
		return;
	delta = values[SIDE_AFTER] - values[SIDE_BEFORE];
	snprintf(growth, sizeof(growth), "%s%s", delta > 0 ? "+" : delta < 0 ? "-" : "",
		 rate_text(text, delta, columns[column].unit));
	fprintf(table->out, CELL RATIO, growth,
		ratio_text(text, values[SIDE_BEFORE], values[SIDE_AFTER]));
}

static void print_change(const struct diff_table *table, const struct change *change)
{
	struct row row = change->row ? change_row(change) : (struct row){};

	for (size_t i = 0; i < table->layout.figures.count; i++)
		print_figure(table, change, i);
	if (change->row)
		layout_print_names(table->out, &table->layout, &row);
	else
		fputs("  (all)\n", table->out);
	if (change->regressed)
		fputs("        ^ over the threshold\n", table->out);
	layout_print_stacks(table->out, &row.key);
}

static void print_sides(FILE *out, const struct comparison *comparison)
{
	for (unsigned int side = 0; side < SIDE_COUNT; side++) {
		int indent = fprintf(out, "%6s: ", side_name(side));

		summary_print(out, indent, &comparison->views[side]);
	}
	for (size_t i = 0; i < comparison->notes.count; i++)
		fprintf(out, "Note: %s\n", comparison->notes.items[i]);
	putc('\n', out);
}

void diff_print_table(FILE *out, const struct comparison *comparison, const struct style *style)
{
	const struct view_spec *spec = &comparison->views[SIDE_AFTER].spec;
	struct diff_table table = { .out = out, .comparison = comparison };

	layout_init(&table.layout, &spec->by);
	for (size_t i = 0; i < comparison->shown; i++) {
		struct row row = change_row(&comparison->changes[i]);

		layout_measure_for_text(&table.layout, &row);
	}
	column_list_add(&table.layout.figures, spec->sort);
	for (size_t i = 0; i < style->columns.count; i++)
		column_list_add(&table.layout.figures, style->columns.items[i]);

	if (!style->quiet) {
		print_sides(out, comparison);
		print_headings(&table);
		print_change(&table, &comparison->whole);
	}
	for (size_t i = 0; i < comparison->shown; i++)
		print_change(&table, &comparison->changes[i]);
	if (!style->quiet)
		layout_print_limit(out, comparison->shown, comparison->count);
}
