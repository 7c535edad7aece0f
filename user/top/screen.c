// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "format/culprit.h"
#include "format/histogram.h"
#include "format/stalls.h"
#include "format/summary.h"
#include "model/rate.h"
#include "model/type.h"
#include "top/grid.h"
#include "top/screen.h"

#define FRAME_INDENT 12

static const char *const tab_names[TAB_COUNT] = { "callers", "stacks", "holders", "lengths" };

static const char *const key_lines[] = {
	[PANE_LIST] = "Enter open  g group  s sort  / filter  w waiters  p pause  ? help  q quit",
	[PANE_ROW] = "Tab next  Up/Down scroll  s sort  p pause  Esc back  q quit",
	[PANE_WAITERS] = "Up/Down scroll  / filter  p pause  Esc back  q quit",
	[PANE_HELP] = "Esc back  q quit",
};

static const char help_text[] =
	"Up Down k j   move; also PgUp, PgDn, Home and End\n"
	"Enter         open a row to see its callers, stacks, holders and wait lengths\n"
	"Tab Right     go to the next of those tabs; Left goes back\n"
	"Esc           go back, or clear the filter\n"
	"g G           group by the next or the previous dimension\n"
	"s S           sort by the next or the previous column\n"
	"/             show only names that contain some text\n"
	"w             list every wait in progress\n"
	"p Space       pause or resume\n"
	"q             quit\n"
	"\n"
	"total/s       time spent waiting in each second, all tasks together:\n"
	"              2 s means that two were waiting, on average\n"
	"count/s       waits in each second\n"
	"avg p99 max   how long one wait took\n"
	"waiting       waits in progress as the interval ended\n"
	"\n"
	"A wider terminal shows more columns.\n";

__printf(4, 5)
static void print_lines(struct window *window, int indent, enum tone tone, const char *format, ...)
{
	char *text, *rest;
	va_list args;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	for (rest = text; rest && *rest;)
		window_text(window, indent, tone, strsep(&rest, "\n"));
	free(text);
}

static void draw_title(const struct top *top, struct window *window)
{
	const struct origin *origin = &top->snapshot.origin;
	char duration[TEXT_SIZE], date[TEXT_SIZE], since[2 * TEXT_SIZE] = "";

	if (!top->has_snapshot) {
		window_text(window, 0, TONE_STRONG, "lockmon top");
		return;
	}
	if (top->from_file && origin->started)
		snprintf(since, sizeof(since), " from %s UTC", text_date(date, origin->started));
	print_lines(window, 0, top->paused ? TONE_SORTED : TONE_STRONG,
		    "lockmon top  %s%s %s of %s%s  %s  %s", top->paused ? "PAUSED  " : "",
		    top->from_file ? "saved" : "last",
		    text_duration(duration, top->snapshot.duration),
		    origin->capture ?: "a temporary capture", since, origin->host ?: "",
		    origin->kernel ?: "");
}

static void draw_sum(const struct top *top, struct window *window, const struct tally *sum)
{
	const struct lockmon_times *in_progress = &sum->in_progress[PART_WHOLE];
	char total[TEXT_SIZE], count[TEXT_SIZE], oldest[TEXT_SIZE];
	uint64_t duration = top->snapshot.duration;

	print_lines(window, 0, TONE_PLAIN,
		    "Each second: %s in %s waits   Waiting now: %" PRIu64 "%s%s",
		    rate_text(total, per_second(tally_total(sum), duration), UNIT_NS),
		    rate_text(count, per_second(tally_count(sum), duration), UNIT_NUMBER),
		    (uint64_t)in_progress->count, in_progress->count ? ", oldest " : "",
		    in_progress->count ? text_duration(oldest, in_progress->max) : "");
}

static void draw_stuck(const struct top *top, struct window *window)
{
	size_t count = stuck_count(&top->snapshot);
	struct culprits culprits;
	char *worst;

	if (!count)
		return;
	culprits_find(&culprits, &top->snapshot, true);
	worst = culprits.count ? culprit_line(culprits.items) : NULL;
	print_lines(window, 0, TONE_WARNING, "%zu stuck now. %s", count, worst ?: "");
	free(worst);
	culprits_release(&culprits);
}

static void draw_stall(const struct stall *stall, struct window *window)
{
	char duration[TEXT_SIZE], time[TEXT_SIZE], *summary = stall_summary(stall);

	print_lines(window, 0, TONE_WARNING, "Stall of %s%s at %.8s: %s",
		    text_duration(duration, stall->duration), stall->ongoing ? " so far" : "",
		    strchr(text_local_time(time, stall->began), ' ') + 1, summary);
	free(summary);
}

static void draw_summary(const struct top *top, struct window *window)
{
	const struct view *view = &top->list.view;
	char *proportion = summary_proportion(view);

	draw_title(top, window);
	if (top->has_snapshot)
		draw_sum(top, window, &view->sum);
	/* Keep the line even if it is empty, or the rows would jump up and down. */
	if (view->blocked)
		window_text(window, 0, TONE_PLAIN, proportion ?: "");
	free(proportion);
	draw_stuck(top, window);
	if (top->stall.duration)
		draw_stall(&top->stall, window);
	if (top->fault)
		print_lines(window, 0, TONE_ALARM, "STOPPED: %s", top->fault);
	for (size_t i = 0; i < view->notes.count; i++)
		window_text(window, 0, TONE_WARNING, view->notes.items[i]);
	window_next(window);
}

static void draw_rows(struct top *top, struct window *window)
{
	struct dim_list names = top->groupings[top->grouping];
	struct grid grid;

	dim_list_add(&names, DIM_TYPE);
	grid_fit(&grid, top, &top->list, &names, &top->list.view.sum);
	grid_heading(&grid, window->y++);

	top->page = (size_t)MAX(window->end - window->y, 1);
	top->list_scroll = MIN(top->list_scroll, top->list.count - MIN(top->list.count, top->page));
	top->list_scroll = MIN(top->list_scroll, top->selected);
	if (top->selected >= top->list_scroll + top->page)
		top->list_scroll = top->selected + 1 - top->page;
	for (size_t i = top->list_scroll; i < top->list.count && window->y < window->end; i++) {
		grid_row(&grid, window->y, top->list.rows[i]);
		if (i == top->selected)
			terminal_tint(window->y, 0, terminal_width(), TONE_SELECTED);
		window->y++;
	}
	if (!top->list.count)
		window_text(window, 2, TONE_FAINT,
			    top->list.view.table.count ? "Nothing matches the filter." :
			    stuck_count(&top->snapshot) ? "No new wait for a lock began." :
							  "Nobody waited for a lock.");
}

static void draw_blocked(const struct top *top, struct window *window)
{
	const struct view *blocked = top->list.view.blocked;
	char rate[TEXT_SIZE];

	window_text(window, 0, TONE_STRONG, "Largest blocked waits (-Y blocked shows them all)");
	for (size_t i = 0; i < blocked->shown && window->y < window->end; i++) {
		const struct row *row = blocked->table.rows[i];

		rate_text(rate, per_second(tally_total(&row->tally), top->snapshot.duration),
			  UNIT_NS);
		print_lines(window, 0, TONE_PLAIN, "%10s/s  %-17s  %s", rate,
			    type_name(row->key.type), row->key.caller ? row->key.caller->text : "");
	}
}

/* Takes room for a heading and up to @lines, but at most @most, from the end of @window. */
static struct window split_off(struct window *window, size_t lines, int most)
{
	int taken = (int)MIN(lines, (size_t)MAX(most, 0));
	struct window part = { .y = window->end - (taken ? taken + 1 : 0), .end = window->end };

	if (taken)
		window->end = part.y - 1;
	return part;
}

/* Below the rows come the largest blocked waits, and then the oldest waits in progress. */
static void draw_list(struct top *top, struct window *window)
{
	const struct view *view = &top->list.view;
	int height = window->end - window->y;
	struct window waiters = split_off(window, top->waiter_count, height / 4);
	struct window blocked = split_off(window, view_omits_blocked(view) ? view->blocked->shown : 0,
					  height / 6);

	draw_rows(top, window);
	if (blocked.y < blocked.end)
		draw_blocked(top, &blocked);
	if (waiters.y < waiters.end)
		grid_waiters(top, &waiters);
}

static void draw_tabs(const struct top *top, struct window *window)
{
	const struct dim_list *by = &top->groupings[top->grouping];
	char *title = NULL;
	int x = 0;

	for (size_t i = 0; i < by->count; i++) {
		struct cell cell;

		cell_fill(&cell, &top->chosen, by->items[i]);
		title = join(join(title, ", ", dim_table[by->items[i]].name), " ", cell.name);
		title = join(title, "", cell.suffix);
	}
	window_text(window, 0, TONE_STRONG, title);
	free(title);
	if (top->opened)
		draw_sum(top, window, &top->opened->tally);
	else
		window_text(window, 0, TONE_FAINT, "No waits in this interval.");

	for (unsigned int tab = 0; tab < TAB_COUNT; tab++) {
		int width = (int)strlen(tab_names[tab]) + 2;

		terminal_put(window->y, x + 1, width, tab_names[tab]);
		terminal_tint(window->y, x, width, tab == top->tab ? TONE_SELECTED : TONE_FAINT);
		x += width + 1;
	}
	window->y++;
}

static void draw_under_part(const struct top *top, struct window *window, const struct row *part)
{
	const struct stack *stack = top->tab == TAB_STACKS ? part->key.stack :
				    top->tab == TAB_HOLDERS ? part->key.holder_stack : NULL;
	char *histogram;
	size_t size;
	FILE *out;

	/* In the stacks tab, the row itself already shows the first frame. */
	for (size_t i = top->tab == TAB_STACKS; stack && i < stack->depth; i++)
		window_text(window, FRAME_INDENT, TONE_FAINT, stack->frames[i]->text);
	if (stack && stack->truncated)
		window_text(window, FRAME_INDENT, TONE_FAINT, TRUNCATED_TEXT);
	if (top->tab != TAB_LENGTHS)
		return;
	out = xmemstream(&histogram, &size);
	histogram_print(out, &part->tally);
	fclose(out);
	print_lines(window, 0, TONE_PLAIN, "%s", histogram);
	free(histogram);
}

static void draw_parts(struct top *top, struct window *window)
{
	enum dim dim = tab_dim(top->tab);
	struct dim_list names = {};
	struct grid grid;

	draw_tabs(top, window);
	if (!top_keeps(top, dim))
		print_lines(window, 2, TONE_PLAIN, "\nNo %s were kept. Ask for them with --by %s.",
			    tab_names[top->tab], dim_table[dim].name);
	if (!top->parts.count)
		return;

	dim_list_add(&names, dim);
	if (!top->chosen.key.lock && top_keeps(top, DIM_LOCK))
		dim_list_add(&names, DIM_LOCK);
	dim_list_add(&names, DIM_TYPE);
	grid_fit(&grid, top, &top->parts, &names, &top->opened->tally);
	grid_heading(&grid, window->y++);

	window_scroll(window, top->scroll);
	for (size_t i = 0; i < top->parts.count; i++) {
		int y = window_next(window);

		if (y >= 0)
			grid_row(&grid, y, top->parts.rows[i]);
		draw_under_part(top, window, top->parts.rows[i]);
	}
}

static void draw_waiters(const struct top *top, struct window *window)
{
	grid_waiters(top, window);
	if (!top->waiter_count)
		window_text(window, 2, TONE_FAINT,
			    top->snapshot.has_waiters ? "Nobody is waiting." :
							"The snapshot has no list of waiters.");
}

static void draw_keys(const struct top *top)
{
	struct window window = { .y = terminal_height() - 1, .end = terminal_height() };
	char *search = text_escape(top->search, strlen(top->search));

	if (top->typing)
		print_lines(&window, 0, TONE_STRONG, "Filter: %s_", search);
	else if (*search && top->pane == PANE_LIST)
		print_lines(&window, 0, TONE_WARNING,
			    "Filter: %s  (%zu of %zu rows)  Esc clear  / change  q quit", search,
			    top->list.count, top->list.view.table.count);
	else if (*search && top->pane == PANE_WAITERS)
		print_lines(&window, 0, TONE_WARNING, "Filter: %s  / change  Esc back  q quit",
			    search);
	else
		window_text(&window, 0, TONE_FAINT, key_lines[top->pane]);
	free(search);
}

static void draw_pane(struct top *top, struct window *window)
{
	if (top->pane == PANE_HELP) {
		window_scroll(window, top->scroll);
		print_lines(window, 2, TONE_PLAIN, "%s", help_text);
	} else if (!top->has_snapshot) {
		window_text(window, 2, TONE_FAINT,
			    top->fault ? "" : "Counting the first interval...");
	} else if (top->pane == PANE_LIST) {
		draw_list(top, window);
	} else if (top->pane == PANE_ROW) {
		draw_parts(top, window);
	} else {
		draw_waiters(top, window);
	}
}

/* Returns how far the pane can be scrolled, which is only known once it is drawn. */
static size_t draw_all(struct top *top)
{
	struct window window = { .end = terminal_height() - 1 };

	terminal_begin();
	draw_summary(top, &window);
	draw_pane(top, &window);
	draw_keys(top);
	if (!window.height)
		return 0;
	top->page = window.height;
	return window.lines - MIN(window.lines, window.height);
}

void top_draw(struct top *top)
{
	size_t limit = draw_all(top);

	if (top->scroll > limit) {
		top->scroll = limit;
		draw_all(top);
	}
	terminal_show();
}
