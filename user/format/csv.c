// SPDX-License-Identifier: GPL-2.0
/* RFC 4180, with the JSON report's keys as headings. */
#include <inttypes.h>
#include <string.h>

#include "format/format.h"
#include "format/quote.h"
#include "util/error.h"

/*
 * ';' separates frames here, and cells for the spreadsheets of some locales. They
 * also run text that starts like a formula, in quotes or not.
 */
static const struct quoting in_cell = { "\";\\", { "\"\"" }, "=+-@ " };

static const struct column_list default_columns = { 8, {
	COLUMN_COUNT, COLUMN_TOTAL, COLUMN_MIN, COLUMN_MAX, COLUMN_P50, COLUMN_P99,
	COLUMN_FAILED, COLUMN_WAITING,
} };

static const char *const id_headings[DIM_COUNT] = {
	[DIM_TASK] = "tid", [DIM_PROCESS] = "pid", [DIM_HOLDER] = "holder_tid",
};

struct sheet {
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

static void put_figure(const struct sheet *sheet, const struct tally *tally, enum column column)
{
	uint64_t whole = tally_total(&sheet->view->sum), value;

	if (column_value(column, tally, &value)) {
		if (columns[column].unit == UNIT_SHARE)
			fprintf(sheet->out, "%.6f", fraction(value, whole));
		else
			fprintf(sheet->out, "%" PRIu64, value);
	}
	putc(',', sheet->out);
}

static void finish_record(const struct sheet *sheet, const struct tally *tally, uint64_t lost)
{
	const struct snapshot *snapshot = sheet->view->snapshot;
	char buffer[TEXT_SIZE];

	for (size_t i = 0; i < sheet->figures->count; i++)
		put_figure(sheet, tally, sheet->figures->items[i]);
	fprintf(sheet->out, "%" PRIu64, lost);
	if (sheet->timed)
		fprintf(sheet->out, ",%s,%" PRIu64, text_moment(buffer, snapshot->origin.started),
			snapshot->duration);
	fputs("\r\n", sheet->out);
}

static void print_headings(const struct sheet *sheet)
{
	for (size_t i = 0; i < sheet->by.count; i++) {
		enum dim dim = sheet->by.items[i];

		fprintf(sheet->out, "%s,", dim_table[dim].key);
		if (id_headings[dim])
			fprintf(sheet->out, "%s,", id_headings[dim]);
	}
	for (size_t i = 0; i < sheet->figures->count; i++)
		fprintf(sheet->out, "%s,", columns[sheet->figures->items[i]].key);
	fputs(sheet->timed ? "lost,started,duration_ns\r\n" : "lost\r\n", sheet->out);
}

/* A record of its own, so that every column still adds up. */
static void print_loss(const struct sheet *sheet, enum lockmon_loss reason)
{
	static const struct tally nothing;

	fprintf(sheet->out, "[lost: %s]", loss_name(reason));
	for (size_t i = 0; i < sheet->by.count; i++)
		fputs(id_headings[sheet->by.items[i]] ? ",," : ",", sheet->out);
	finish_record(sheet, &nothing, sheet->view->snapshot->lost[reason]);
}

int csv_print(FILE *out, const struct view *view, const struct style *style)
{
	struct sheet sheet = {
		.out = out,
		.view = view,
		.figures = style->columns.count ? &style->columns : &default_columns,
		.by = view->spec.by,
		.timed = style->repeated,
	};

	if (sheet.by.set & BIT(DIM_ADDRESS))
		dim_list_add(&sheet.by, DIM_LOCK);
	dim_list_add(&sheet.by, DIM_TYPE);

	if (!style->continued)
		print_headings(&sheet);
	for (size_t i = 0; i < view->shown; i++) {
		const struct row *row = view->table.rows[i];

		for (size_t d = 0; d < sheet.by.count; d++)
			put_dim(out, row, sheet.by.items[d]);
		finish_record(&sheet, &row->tally, 0);
	}
	for (unsigned int reason = 0; reason < LOCKMON_LOST_COUNT; reason++)
		if (view->snapshot->lost[reason])
			print_loss(&sheet, reason);
	for (size_t i = 0; i < view->note_count; i++)
		notice("%s", view->notes[i]);
	return 0;
}
