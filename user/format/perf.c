// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "format/perf.h"
#include "model/type.h"

struct printer {
	FILE *out;
	const struct style *style;
	const char *separator;		/* NULL for a table */
	struct column_list figures;
};

/* The end of a row: an optional column, right-aligned in @width, and then a name. */
struct tail {
	enum dim dim;
	int width;
	const char *first;
	const char *name;
};

static const struct tail tails[] = {
	{ DIM_TASK, 10, "pid", "comm" },
	{ DIM_HOLDER, 10, "pid", "owner" },
	{ DIM_ADDRESS, 16, "address", "symbol" },
	{ DIM_CGROUP, 0, NULL, "cgroup" },
	{ DIM_HOLDER_STACK, 10, "type", "caller" },
	{ DIM_STACK, 10, "type", "caller" },
};

static const struct tail *tail_of(const struct view *view)
{
	const struct tail *tail = tails;

	while (tail->dim != DIM_STACK && !(view->spec.by.set & BIT(tail->dim)))
		tail++;
	return tail;
}

static void put_cell(const struct printer *printer, int width, const char *text, const char *gap)
{
	if (printer->separator)
		fprintf(printer->out, "%s%s ", text, printer->separator);
	else
		fprintf(printer->out, "%*s%s", width, text, gap);
}

/* perf's CSV has no quoting, so escape separators, and anything that starts a formula. */
static void put_name(const struct printer *printer, const char *name)
{
	const char *separator = printer->separator;

	if (!separator) {
		fputs(name, printer->out);
		return;
	}
	for (const char *at = name; *at;) {
		size_t escaped = strncmp(at, separator, strlen(separator)) ? 0 : strlen(separator);

		if (!escaped && (*at == '"' || (at == name && strchr("=+-@", *at))))
			escaped = 1;
		if (!escaped)
			fputc(*at++, printer->out);
		while (escaped--)
			fprintf(printer->out, "\\x%02x", (unsigned char)*at++);
	}
}

static void put_frame(const struct printer *printer, const struct frame *frame)
{
	put_name(printer, frame->symbol && !frame->user ? frame->symbol : frame->text);
	if (frame->symbol && !frame->user && frame->offset)
		fprintf(printer->out, "+%#" PRIx64, frame->offset);
}

static int figure_width(enum column column)
{
	return columns[column].unit == UNIT_NS ? 12 : 10;
}

static void put_figure(const struct printer *printer, enum column column, const struct view *view,
		       const struct row *row)
{
	char text[TEXT_SIZE + 1];
	uint64_t value;
	bool known = column_value(column, &row->tally, &value);

	if (known && printer->separator && columns[column].unit == UNIT_NS)
		snprintf(text, sizeof(text), "%" PRIu64, value);
	else
		column_text(text, column, &row->tally, &view->sum);
	/* perf writes seconds, minutes and hours as one letter, and pads that to two columns. */
	if (known && !printer->separator && columns[column].unit == UNIT_NS &&
	    value >= NSEC_PER_SEC)
		memcpy(strchr(text, ' ') + 2, " ", 2);
	put_cell(printer, figure_width(column), text, " ");
}

static void print_heading(const struct printer *printer, const struct tail *tail)
{
	const char *separator = printer->separator;
	FILE *out = printer->out;

	if (separator)
		fputs("# output: ", out);
	for (size_t i = 0; i < printer->figures.count; i++)
		put_cell(printer, figure_width(printer->figures.items[i]),
			 columns[printer->figures.items[i]].perf_heading, " ");
	if (!separator)
		fputs("  ", out);
	if (tail->first)
		put_cell(printer, tail->width, tail->first, "   ");
	fputs(tail->name, out);
	if (separator && tail->dim == DIM_ADDRESS)
		fprintf(out, "%s type", separator);
	if (separator && tail->dim == DIM_STACK && printer->style->verbose)
		fprintf(out, "%s stacktrace", separator);
	fputs(separator ? "\n" : "\n\n", out);
}

static void put_actor(const struct printer *printer, const struct tail *tail,
		      const struct actor *actor)
{
	char id[TEXT_SIZE] = "-1";

	if (actor->kind == LOCKMON_ACTOR_TASK)
		snprintf(id, sizeof(id), "%" PRIu32, actor->id);
	put_cell(printer, tail->width, id, "   ");
	put_name(printer, !actor->kind && actor->name == name_unknown ? "Unknown" : actor->name);
}

static void put_lock(const struct printer *printer, const struct tail *tail, const struct row *row)
{
	uint64_t address = row->key.address == NUMBER_OTHER ? 0 : row->key.address;
	char text[TEXT_SIZE];

	snprintf(text, sizeof(text), "%0*" PRIx64, printer->separator ? 1 : tail->width, address);
	put_cell(printer, tail->width, text, "   ");
	if (row->key.lock && row->key.lock != name_unknown)
		put_name(printer, row->key.lock);
	if (printer->separator)
		fprintf(printer->out, "%s %s", printer->separator, types_family(row->types));
	else
		fprintf(printer->out, " (%s)", types_family(row->types));
}

static void put_caller(const struct printer *printer, const struct tail *tail,
		       const struct row *row)
{
	const struct stack *stack = row_stack(row, tail->dim);
	const struct frame *caller = row->key.caller ? row->key.caller : stack_caller_frame(stack);
	const char *separator = printer->separator;

	put_cell(printer, tail->width, types_name(row->types), "   ");
	put_frame(printer, caller);
	if (!printer->style->verbose)
		return;
	if (separator && !stack->depth)
		fprintf(printer->out, "%s ", separator);
	for (size_t i = 0; i < stack->depth; i++) {
		if (separator)
			fprintf(printer->out, "%s 0x%" PRIx64 " ", i ? ":" : separator,
				stack->frames[i]->address);
		else
			fprintf(printer->out, "\n\t\t\t0x%" PRIx64 "  ", stack->frames[i]->address);
		put_frame(printer, stack->frames[i]);
	}
}

static void print_rows(const struct printer *printer, const struct view *view)
{
	const struct tail *tail = tail_of(view);

	for (size_t at = 0; at < view->shown; at++) {
		const struct row *row = view->table.rows[at];

		for (size_t i = 0; i < printer->figures.count; i++)
			put_figure(printer, printer->figures.items[i], view, row);
		if (!printer->separator)
			fputs("  ", printer->out);
		if (row_actor(row, tail->dim))
			put_actor(printer, tail, row_actor(row, tail->dim));
		else if (tail->dim == DIM_ADDRESS)
			put_lock(printer, tail, row);
		else if (tail->dim == DIM_CGROUP)
			put_name(printer, row->key.cgroup);
		else
			put_caller(printer, tail, row);
		fputc('\n', printer->out);
	}
}

/* Prints perf's debug footer, with each of our reasons for loss under perf's closest name. */
static void print_footer(const struct printer *printer, const struct view *view)
{
	static const char *const names[] = { "task", "stack", "time", "data" };
	const struct snapshot *snapshot = view->snapshot;
	const char *separator = printer->separator;
	uint64_t lost = capped_sum(snapshot_lost(snapshot), snapshot->left_out.undecided.count);
	uint64_t waiters = MIN(snapshot->lost[LOCKMON_LOST_WAITERS], lost);
	uint64_t counts[] = { waiters, view->coarse.count, 0, lost - waiters };
	uint64_t total = capped_sum(tally_count(&view->sum), lost);
	uint64_t bad = capped_sum(lost, view->coarse.count);
	FILE *out = printer->out;

	if (!total || (!bad && !printer->style->verbose))
		return;
	if (separator) {
		fprintf(out, "# debug: total=%" PRIu64 "%s bad=%" PRIu64, total, separator, bad);
		for (size_t i = 0; i < ARRAY_SIZE(names); i++)
			fprintf(out, "%s bad_%s=%" PRIu64, separator, names[i], counts[i]);
		fputc('\n', out);
		return;
	}
	fprintf(out, "\n=== output for debug ===\n\nbad: %" PRIu64 ", total: %" PRIu64 "\n", bad,
		total);
	fprintf(out, "bad rate: %.2f %%\nhistogram of failure reasons\n",
		100 * fraction(bad, total));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		fprintf(out, " %10s: %" PRIu64 "\n", names[i], counts[i]);
}

void perf_print(FILE *out, const struct view *view, const struct view *owners,
		const struct style *style)
{
	struct printer printer = { out, style, style->separator, style->columns };

	if (!printer.figures.count)
		printer.figures = perf_columns;
	column_list_add(&printer.figures, view->spec.sort);
	if (!style->quiet)
		print_heading(&printer, tail_of(view));
	print_rows(&printer, view);
	if (owners) {
		fputs(style->separator ? "# owner stack trace:\n" :
					 "\n=== owner stack trace ===\n\n", out);
		print_rows(&printer, owners);
	}
	if (style->quiet)
		return;
	print_footer(&printer, view);
	for (size_t i = 0; i < view->notes.count; i++)
		fprintf(out, "# %s\n", view->notes.items[i]);
}
