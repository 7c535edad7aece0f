// SPDX-License-Identifier: GPL-2.0
/* RFC 4180, with the JSON report's keys as headings. */
#include <inttypes.h>
#include <string.h>

#include "format/format.h"
#include "format/quote.h"
#include "util/error.h"

/*
 * Escape ';', which separates frames here and cells in some locales' spreadsheets. Also
 * escape a first character that would make a spreadsheet run the cell as a formula, even in
 * quotes.
 */
static const struct quoting in_cell = { "\";\\", { "\"\"" }, "=+-@ " };

struct csv {
	FILE *out;
	const struct view *view;
	const struct column_list *figures;
	struct dim_list by;
	bool timed;
};

static void put_text_cell(FILE *out, const char *text)
{
	const char *quote = strpbrk(text, ",\"") ? "\"" : "";

	fputs(quote, out);
	put_quoted(out, text, &in_cell);
	fputs(quote, out);
}

static void put_stack_cell(FILE *out, const struct stack *stack)
{
	putc('"', out);
	for (size_t i = 0; i < stack->depth; i++) {
		if (i)
			putc(';', out);
		put_quoted(out, stack->frames[i]->text, &in_cell);
	}
	putc('"', out);
}

static void put_dim(FILE *out, const struct row *row, enum dim dim)
{
	const struct stack *stack = row_stack(row, dim);
	const struct actor *actor = row_actor(row, dim);
	char buffer[TEXT_SIZE];

	if (stack)
		put_stack_cell(out, stack);
	else
		put_text_cell(out, row_text(row, dim, buffer));
	putc(',', out);
	if (actor && actor->id)
		fprintf(out, "%" PRIu32, actor->id);
	if (actor)
		putc(',', out);
}

static void put_figure(const struct csv *csv, const struct tally *tally, enum column column)
{
	uint64_t whole = tally_total(&csv->view->sum), value;

	if (column_value(column, tally, &value)) {
		if (columns[column].unit == UNIT_SHARE)
			fprintf(csv->out, "%.6f", fraction(value, whole));
		else
			fprintf(csv->out, "%" PRIu64, value);
	}
	putc(',', csv->out);
}

static void finish_record(const struct csv *csv, const struct tally *tally, uint64_t lost)
{
	const struct snapshot *snapshot = csv->view->snapshot;
	char buffer[TEXT_SIZE];

	for (size_t i = 0; i < csv->figures->count; i++)
		put_figure(csv, tally, csv->figures->items[i]);
	fprintf(csv->out, "%" PRIu64, lost);
	if (csv->timed)
		fprintf(csv->out, ",%s,%" PRIu64, text_timestamp(buffer, snapshot->origin.started),
			snapshot->duration);
	fputs("\r\n", csv->out);
}

static void print_headings(const struct csv *csv)
{
	for (size_t i = 0; i < csv->by.count; i++) {
		enum dim dim = csv->by.items[i];

		fprintf(csv->out, "%s,", dim_table[dim].key);
		if (dim_table[dim].id_key)
			fprintf(csv->out, "%s,", dim_table[dim].id_key);
	}
	for (size_t i = 0; i < csv->figures->count; i++)
		fprintf(csv->out, "%s,", columns[csv->figures->items[i]].key);
	fputs(csv->timed ? "lost,started,duration_ns\r\n" : "lost\r\n", csv->out);
}

/* Lost waits belong to no row, so each reason gets a record, and the columns still add up. */
static void print_loss(const struct csv *csv, enum lockmon_loss reason)
{
	static const struct tally nothing;

	fprintf(csv->out, "[lost: %s]", loss_name(reason));
	for (size_t i = 0; i < csv->by.count; i++)
		fputs(dim_table[csv->by.items[i]].id_key ? ",," : ",", csv->out);
	finish_record(csv, &nothing, csv->view->snapshot->lost[reason]);
}

int csv_print(FILE *out, const struct view *view, const struct style *style)
{
	struct csv csv = {
		.out = out,
		.view = view,
		.figures = style->columns.count ? &style->columns : &csv_columns,
		.by = view->spec.by,
		.timed = style->repeated,
	};

	dim_list_add(&csv.by, DIM_TYPE);

	if (!style->continued)
		print_headings(&csv);
	for (size_t i = 0; i < view->shown; i++) {
		const struct row *row = view->table.rows[i];

		for (size_t d = 0; d < csv.by.count; d++)
			put_dim(out, row, csv.by.items[d]);
		finish_record(&csv, &row->tally, 0);
	}
	for (unsigned int reason = 0; reason < LOCKMON_LOST_COUNT; reason++)
		if (view->snapshot->lost[reason])
			print_loss(&csv, reason);
	for (size_t i = 0; i < view->notes.count; i++)
		notice("%s", view->notes.items[i]);
	return 0;
}
