// SPDX-License-Identifier: GPL-2.0
/* The report for people: figures first, since names can be of any length. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "format/format.h"
#include "format/histogram.h"
#include "format/table.h"

/* One long name must not push the next column away in every row. */
#define MAX_NAME_WIDTH	40
#define TIME_WIDTH	9

struct table {
	FILE *out;
	const struct view *view;
	const struct style *style;
	struct column_list figures;
	struct dim_list names;
	size_t figure_widths[COLUMN_END];
	size_t name_widths[DIM_COUNT];
};

static void choose_figures(struct table *table)
{
	static const enum column usual[] = {
		COLUMN_COUNT, COLUMN_TOTAL, COLUMN_SHARE, COLUMN_AVG, COLUMN_P99, COLUMN_MAX,
	};
	const struct view *view = table->view;

	table->figures = table->style->columns;
	if (!table->figures.count) {
		for (size_t i = 0; i < ARRAY_SIZE(usual); i++) {
			/* A holder's time includes parts of waits that others count. */
			if (usual[i] != COLUMN_AVG || !(view->spec.by.set & BIT(DIM_HOLDER)))
				column_list_add(&table->figures, usual[i]);
		}
		if (view->sum.unfinished[PART_WHOLE].count)
			column_list_add(&table->figures, COLUMN_WAITING);
		if (view->sum.failed)
			column_list_add(&table->figures, COLUMN_FAILED);
		if (view->sum.hold.count && view->spec.by.set & BIT(DIM_HOLDER))
			column_list_add(&table->figures, COLUMN_HOLD_AVG);
	}
	if (view->spec.sort != COLUMN_TOTAL)
		column_list_add(&table->figures, view->spec.sort);
}

static void choose_names(struct table *table)
{
	const struct dim_list *by = &table->view->spec.by;

	dim_list_add(&table->names, DIM_TYPE);
	for (size_t i = 0; i < by->count; i++) {
		enum dim dim = by->items[i];

		if (dim != DIM_STACK && dim != DIM_HOLDER_STACK && dim != DIM_USER_STACK)
			dim_list_add(&table->names, dim);
		if (dim == DIM_ADDRESS && table->view->snapshot->dims & BIT(DIM_LOCK))
			dim_list_add(&table->names, DIM_LOCK);
	}
}

/* What follows a name, to tell it from its like. Returns @buffer. */
static const char *name_suffix(const struct row *row, enum dim dim, char buffer[2 * TEXT_SIZE])
{
	const struct actor *actor = row_actor(row, dim);
	char place[TEXT_SIZE];

	*buffer = '\0';
	if (actor && actor->id)
		snprintf(buffer, 2 * TEXT_SIZE, " (%" PRIu32 ")", actor->id);
	else if (dim == DIM_ADDRESS && *row_place(row, place))
		snprintf(buffer, 2 * TEXT_SIZE, " (%s)", place);
	return buffer;
}

static void measure(struct table *table)
{
	const struct view *view = table->view;
	char text[TEXT_SIZE], suffix[2 * TEXT_SIZE];

	/* No row has a larger number than the sum. */
	for (size_t i = 0; i < table->figures.count; i++) {
		enum column column = table->figures.items[i];
		size_t width = strlen(column_text(text, column, &view->sum, &view->sum));

		if (columns[column].unit == UNIT_NS)
			width = MAX(width, TIME_WIDTH);
		table->figure_widths[i] = MAX(width, strlen(columns[column].name));
	}
	for (size_t i = 0; i + 1 < table->names.count; i++) {
		enum dim dim = table->names.items[i];
		size_t widest = strlen(dim_table[dim].name);

		for (size_t at = 0; at < view->shown; at++) {
			const struct row *row = view->table.rows[at];
			size_t width = text_width(row_text(row, dim, text)) +
				       strlen(name_suffix(row, dim, suffix));

			widest = MAX(widest, width);
		}
		table->name_widths[i] = MIN(widest, MAX_NAME_WIDTH);
	}
}

static void print_name(const struct table *table, size_t i, const char *name, const char *suffix)
{
	size_t width = text_width(name) + strlen(suffix);

	fprintf(table->out, " %s%s%*s", name, suffix,
		table->name_widths[i] ? (int)(MAX(table->name_widths[i], width) - width + 1) : 0, "");
}

static void print_heading(const struct table *table)
{
	for (size_t i = 0; i < table->figures.count; i++)
		fprintf(table->out, "%*s ", (int)table->figure_widths[i] + 1,
			columns[table->figures.items[i]].name);
	for (size_t i = 0; i < table->names.count; i++)
		print_name(table, i, dim_table[table->names.items[i]].name, "");
	fputc('\n', table->out);
}

static void print_stack(FILE *out, const char *title, const struct stack *stack)
{
	if (title)
		fprintf(out, "      %s:\n", title);
	if (!stack->depth)
		fputs("        (no stack)\n", out);
	for (size_t i = 0; i < stack->depth; i++) {
		fputs("        ", out);
		fputs(stack->frames[i]->text, out);
		fputc('\n', out);
	}
}

void table_print_stacks(FILE *out, const struct row_key *key)
{
	if (key->stack)
		print_stack(out, NULL, key->stack);
	if (key->user_stack)
		print_stack(out, "user stack", key->user_stack);
	if (key->holder_stack)
		print_stack(out, "holder's stack", key->holder_stack);
}

static void print_worst(FILE *out, const struct tally *tally)
{
	const struct worst *worst = &tally->worst;
	char text[TEXT_SIZE];

	fprintf(out, "      worst wait: %s, by %s", text_duration(text, tally_max(tally)),
		worst->task.name);
	if (worst->task.id)
		fprintf(out, " (%" PRIu32 ")", worst->task.id);
	if (worst->began)
		fprintf(out, ", from %s", text_moment(text, worst->began));
	fputc('\n', out);
}

static void print_parts(FILE *out, const struct tally *tally)
{
	char spin[TEXT_SIZE], sleep[TEXT_SIZE];
	uint64_t value;

	if (column_value(COLUMN_SPIN, tally, &value) || column_value(COLUMN_SLEEP, tally, &value))
		fprintf(out, "      mutex time: %s spinning, %s sleeping\n",
			column_text(spin, COLUMN_SPIN, tally, tally),
			column_text(sleep, COLUMN_SLEEP, tally, tally));
}

static void print_details(const struct table *table, const struct row *row)
{
	struct row_key key = row->key;
	FILE *out = table->out;

	if (table->style->verbose) {
		print_parts(out, &row->tally);
		if (row->tally.worst.task.name)
			print_worst(out, &row->tally);
		key.stack = key.stack ? key.stack : row->tally.worst.stack;
	}
	table_print_stacks(out, &key);
	if (table->style->histogram)
		histogram_print(out, &row->tally);
}

static void print_row(const struct table *table, const struct row *row)
{
	char text[TEXT_SIZE], suffix[2 * TEXT_SIZE];

	for (size_t i = 0; i < table->figures.count; i++)
		fprintf(table->out, "%*s ", (int)table->figure_widths[i] + 1,
			column_text(text, table->figures.items[i], &row->tally, &table->view->sum));
	for (size_t i = 0; i < table->names.count; i++)
		print_name(table, i, row_text(row, table->names.items[i], text),
			   name_suffix(row, table->names.items[i], suffix));
	fputc('\n', table->out);
	print_details(table, row);
}

void table_print_summary(FILE *out, const struct view *view)
{
	const struct origin *origin = &view->snapshot->origin;
	uint64_t waiting = view->sum.unfinished[PART_WHOLE].count;
	uint64_t count = tally_count(&view->sum);
	char text[TEXT_SIZE];

	if (view->table.count)
		fprintf(out, "%" PRIu64 " wait%s took %s", count, count == 1 ? "" : "s",
			text_duration(text, tally_total(&view->sum)));
	else
		fputs("No lock contention was seen", out);
	fprintf(out, " in %s", text_duration(text, view->snapshot->duration));
	if (origin->merged > 1)
		fprintf(out, " over %" PRIu32 " snapshots", origin->merged);
	if (origin->host && origin->kernel && !origin->mixed_hosts)
		fprintf(out, " on %s (%s)", origin->host, origin->kernel);
	if (origin->filters)
		fprintf(out, ", captured with %s", origin->filters);
	if (waiting)
		fprintf(out, "; %" PRIu64 " still waiting", waiting);
	fputc('\n', out);
	for (size_t i = 0; i < view->note_count; i++)
		fprintf(out, "Note: %s\n", view->notes[i]);
}

static void print_footer(const struct table *table)
{
	const struct view *view = table->view;

	if (view->shown < view->table.count)
		fprintf(table->out, "... %zu of %zu rows; -E 0 shows all\n", view->shown,
			view->table.count);
	for (size_t i = 0; i < view->shown; i++) {
		const char *lock = view->table.rows[i]->key.lock;

		if (lock && strchr(lock, '?')) {
			fputs("? the slab cache is merged: it holds other kinds of object too\n",
			      table->out);
			break;
		}
	}
}

int table_print(FILE *out, const struct view *view, const struct style *style)
{
	struct table table = { .out = out, .view = view, .style = style };

	choose_figures(&table);
	choose_names(&table);
	measure(&table);
	if (!style->quiet) {
		if (style->continued)
			fputc('\n', out);
		table_print_summary(out, view);
	}
	if (!style->quiet && view->shown) {
		fputc('\n', out);
		print_heading(&table);
	}
	for (size_t i = 0; i < view->shown; i++)
		print_row(&table, view->table.rows[i]);
	if (!style->quiet)
		print_footer(&table);
	return 0;
}
