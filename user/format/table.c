// SPDX-License-Identifier: GPL-2.0
/* The default report. Numbers come first, so that long names cannot misalign them. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "format/format.h"
#include "format/histogram.h"
#include "format/layout.h"
#include "format/stalls.h"
#include "format/summary.h"

struct table {
	FILE *out;
	const struct view *view;
	const struct style *style;
	struct layout layout;
	int figure_widths[COLUMN_END];
};

static bool is_by_holder(const struct view *view)
{
	return view->spec.by.set & BIT(DIM_HOLDER);
}

static struct column_list usual_figures(const struct view *view)
{
	struct column_list figures = {};

	for (size_t i = 0; i < table_columns.count; i++) {
		/* Omit the average by holder: the total includes waits that other rows count. */
		if (table_columns.items[i] != COLUMN_AVG || !is_by_holder(view))
			column_list_add(&figures, table_columns.items[i]);
	}
	if (view->sum.in_progress[PART_WHOLE].count)
		column_list_add(&figures, COLUMN_WAITING);
	if (view->sum.failed)
		column_list_add(&figures, COLUMN_FAILED);
	if (view->sum.hold.count && is_by_holder(view))
		column_list_add(&figures, COLUMN_HOLD_AVG);
	return figures;
}

static void lay_out(struct table *table)
{
	const struct view *view = table->view;
	struct column_list *figures = &table->layout.figures;
	char text[TEXT_SIZE];

	layout_init(&table->layout, &view->spec.by);
	for (size_t at = 0; at < view->shown; at++)
		layout_measure_for_text(&table->layout, view->table.rows[at]);

	*figures = table->style->columns.count ? table->style->columns : usual_figures(view);
	if (view->spec.sort != COLUMN_TOTAL)
		column_list_add(figures, view->spec.sort);
	/* Size each column for the sum of all rows, which is its largest number. */
	for (size_t i = 0; i < figures->count; i++) {
		const struct column_info *column = &columns[figures->items[i]];
		size_t widest = strlen(column_text(text, figures->items[i], &view->sum,
						   &view->sum));

		table->figure_widths[i] = MAX(column->width,
					      (int)MAX(widest, strlen(column->name)));
	}
}

/* Prints @row, or the headings if it is NULL. */
static void print_line(const struct table *table, const struct row *row)
{
	const struct column_list *figures = &table->layout.figures;
	char text[TEXT_SIZE];

	for (size_t i = 0; i < figures->count; i++)
		fprintf(table->out, "%*s", table->figure_widths[i] + (i ? LAYOUT_GAP : 1),
			row ? column_text(text, figures->items[i], &row->tally, &table->view->sum) :
			      columns[figures->items[i]].name);
	layout_print_names(table->out, &table->layout, row);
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
		fprintf(out, ", from %s", text_timestamp(text, worst->began));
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
	char text[TEXT_SIZE];

	if (table->style->verbose) {
		print_parts(out, &row->tally);
		if (row->tally.sampled)
			fprintf(out, "      sampled spinning: %s\n",
				text_duration(text, row->tally.sampled));
		if (row->tally.worst.task.name)
			print_worst(out, &row->tally);
		key.stack = key.stack ? key.stack : row->tally.worst.stack;
	}
	layout_print_stacks(out, &key);
	if (table->style->histogram)
		histogram_print(out, &row->tally);
}

static bool shows_merged_cache(const struct view *view)
{
	for (size_t i = 0; i < view->shown; i++) {
		const char *lock = view->table.rows[i]->key.lock;

		if (lock && strchr(lock, '?'))
			return true;
	}
	return false;
}

/* Whether a row has time that its count and maximum cannot account for. */
static bool shows_parts_of_waits(const struct view *view)
{
	uint64_t average;

	for (size_t i = 0; i < view->shown; i++) {
		const struct tally *tally = &view->table.rows[i]->tally;

		if (tally_timed(tally) && !column_value(COLUMN_AVG, tally, &average))
			return true;
	}
	return false;
}

static void print_footer(FILE *out, const struct view *view)
{
	char text[TEXT_SIZE];

	layout_print_limit(out, view->shown, view->table.count);
	if (view->sum.sampled)
		fprintf(out, "The totals include %s of sampled spinning, which is in no count or average.\n",
			text_duration(text, view->sum.sampled));
	if (shows_merged_cache(view))
		fputs("? means that the slab cache is merged, so the object may be of another kind.\n",
		      out);
	if (!shows_parts_of_waits(view))
		return;
	if (is_by_holder(view))
		fputs("A wait's time is split among all its holders, but it is counted only under the longest.\n",
		      out);
	else
		fputs("A wait is counted in the period in which it began, and each period has its part of the time.\n",
		      out);
}

static void print_blocked(FILE *out, const struct view *blocked)
{
	struct table table = { .out = out, .view = blocked, .style = &(struct style){} };

	lay_out(&table);
	fputs("\nLargest blocked waits (-Y blocked shows them all):\n", out);
	print_line(&table, NULL);
	for (size_t i = 0; i < blocked->shown; i++)
		print_line(&table, blocked->table.rows[i]);
}

int table_print(FILE *out, const struct view *view, const struct style *style)
{
	struct table table = { .out = out, .view = view, .style = style };

	lay_out(&table);
	if (!style->quiet) {
		if (style->continued)
			fputc('\n', out);
		summary_print(out, 0, view);
	}
	if (!style->quiet && view->shown) {
		fputc('\n', out);
		print_line(&table, NULL);
	}
	for (size_t i = 0; i < view->shown; i++) {
		print_line(&table, view->table.rows[i]);
		print_details(&table, view->table.rows[i]);
	}
	if (!style->quiet)
		print_footer(out, view);
	if (!style->quiet && view_omits_blocked(view))
		print_blocked(out, view->blocked);
	if (!style->quiet)
		stalls_print_worst(out, view->snapshot);
	return 0;
}
