// SPDX-License-Identifier: GPL-2.0
/* Each figure before and after, and for the one that sorts the rows, its change. */
#include <string.h>

#include "format/diff.h"
#include "format/table.h"
#include "model/rate.h"
#include "model/type.h"

#define CELL		"%11s"
#define CELL_WIDTH	11
#define RATIO		"%7s"
#define RATIO_WIDTH	7
#define MAX_NAME_WIDTH	40

/* The first of @figures sorts the rows. @widths are of @names. */
struct diff_table {
	FILE *out;
	const struct comparison *comparison;
	struct column_list figures;
	struct dim_list names;
	size_t widths[DIM_COUNT];
};

static const char *name_of(const struct change *change, enum dim dim, char buffer[TEXT_SIZE])
{
	return dim == DIM_TYPE ? types_name(change->types) : row_text(change->row, dim, buffer);
}

static void choose_names(struct diff_table *table, const struct dim_list *by)
{
	const uint32_t stacks = BIT(DIM_STACK) | BIT(DIM_USER_STACK) | BIT(DIM_HOLDER_STACK);
	const struct comparison *comparison = table->comparison;
	char buffer[TEXT_SIZE];

	dim_list_add(&table->names, DIM_TYPE);
	for (size_t i = 0; i < by->count; i++)
		if (!(stacks & BIT(by->items[i])))
			dim_list_add(&table->names, by->items[i]);

	for (size_t i = 0; i + 1 < table->names.count; i++) {
		enum dim dim = table->names.items[i];
		size_t widest = strlen(dim_table[dim].name);

		for (size_t at = 0; at < comparison->shown; at++)
			widest = MAX(widest, text_width(name_of(&comparison->changes[at], dim, buffer)));
		table->widths[i] = MIN(widest, MAX_NAME_WIDTH);
	}
}

/* With no @change, the headings. */
static void print_names(const struct diff_table *table, const struct change *change)
{
	char buffer[TEXT_SIZE];

	for (size_t i = 0; i < table->names.count; i++) {
		enum dim dim = table->names.items[i];
		const char *name = change ? name_of(change, dim, buffer) : dim_table[dim].name;

		fprintf(table->out, "  %s%*s", name,
			(int)(table->widths[i] - MIN(table->widths[i], text_width(name))), "");
	}
	putc('\n', table->out);
}

static void print_headings(const struct diff_table *table)
{
	char heading[TEXT_SIZE];

	for (size_t i = 0; i < table->figures.count; i++) {
		enum column column = table->figures.items[i];

		snprintf(heading, sizeof(heading), "%s%s", columns[column].name,
			 column_accrues(column) ? "/s" : "");
		fprintf(table->out, "%*s" CELL, i == 1 ? 2 * CELL_WIDTH + RATIO_WIDTH : CELL_WIDTH,
			heading, heading);
	}
	putc('\n', table->out);
	for (size_t i = 0; i < table->figures.count; i++) {
		fprintf(table->out, CELL CELL, side_name(SIDE_BEFORE), side_name(SIDE_AFTER));
		if (!i)
			fprintf(table->out, CELL RATIO, "change", "");
	}
	print_names(table, NULL);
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
		snprintf(buffer, TEXT_SIZE, after < 1e4 * before ? "x%.0f" : "x%.0e", after / before);
	return buffer;
}

static void print_figure(const struct diff_table *table, const struct change *change, size_t i)
{
	enum column column = table->figures.items[i];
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
	for (size_t i = 0; i < table->figures.count; i++)
		print_figure(table, change, i);
	if (change->row)
		print_names(table, change);
	else
		fputs("  (all)\n", table->out);
	if (change->regressed)
		fputs("        ^ over the threshold\n", table->out);
	if (change->row)
		table_print_stacks(table->out, &change->row->key);
}

static void print_sides(FILE *out, const struct comparison *comparison)
{
	for (unsigned int side = 0; side < SIDE_COUNT; side++) {
		fprintf(out, "%6s: ", side_name(side));
		table_print_summary(out, &comparison->views[side]);
	}
	if (comparison->caveat)
		fprintf(out, "Note: %s\n", comparison->caveat);
	putc('\n', out);
}

void diff_print_table(FILE *out, const struct comparison *comparison, const struct style *style)
{
	const struct view_spec *spec = &comparison->views[SIDE_AFTER].spec;
	struct diff_table table = { .out = out, .comparison = comparison };

	column_list_add(&table.figures, spec->sort);
	for (size_t i = 0; i < style->columns.count; i++)
		column_list_add(&table.figures, style->columns.items[i]);
	choose_names(&table, &spec->by);

	if (!style->quiet) {
		print_sides(out, comparison);
		print_headings(&table);
		print_change(&table, &comparison->whole);
	}
	for (size_t i = 0; i < comparison->shown; i++)
		print_change(&table, &comparison->changes[i]);
	if (!style->quiet && comparison->shown < comparison->count)
		fprintf(out, "... %zu of %zu rows; -E 0 shows all\n", comparison->shown,
			comparison->count);
}
