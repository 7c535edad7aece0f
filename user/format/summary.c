// SPDX-License-Identifier: GPL-2.0
#include "format/summary.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "format/culprit.h"
#include "model/rate.h"
#include "model/type.h"

/* The average number of waiting tasks is not worth printing below this. */
#define MIN_AVERAGE 0.01

char *summary_totals(const struct view *view)
{
	const struct snapshot *snapshot = view->snapshot;
	uint64_t count = tally_count(&view->sum), total = tally_total(&view->sum);
	uint64_t waiting = view->sum.in_progress[PART_WHOLE].count;
	double average = fraction(total, snapshot->duration);
	char duration[TEXT_SIZE], text[TEXT_SIZE], *line;
	size_t size;
	FILE *out = xmemstream(&line, &size);

	text_duration(duration, snapshot->duration);
	text_duration(text, total);
	if (count)
		fprintf(out, "%" PRIu64 " wait%s in %s, %s in total", count, plural(count),
			duration, text);
	else if (view->sum.sampled == total && total)
		fprintf(out, "Tasks spun on locks for %s in %s, according to samples", text,
			duration);
	else if (view->table.count)
		fprintf(out, "No new waits in %s, but earlier ones went on for %s in total",
			duration, text);
	else if (stuck_count(snapshot))
		fprintf(out, "No new wait for a lock began in %s, but tasks are stuck", duration);
	else if (view_omits_blocked(view))
		fprintf(out, "No task waited for a lock in %s, but some were blocked", duration);
	else if (snapshot->origin.filters || snapshot->origin.read_filters)
		fprintf(out, "No waits matched the filters in %s", duration);
	else
		fprintf(out, "No lock contention was seen in %s", duration);
	if (average >= MIN_AVERAGE)
		fprintf(out, " (on average %s tasks waiting)",
			rate_text(text, average, UNIT_NUMBER));
	if (waiting)
		fprintf(out, "; %" PRIu64 " still waiting", waiting);
	fclose(out);
	return line;
}

char *summary_proportion(const struct view *view)
{
	uint64_t blocked = view_blocked_time(view), locks = view_lock_time(view);
	uint64_t all = capped_sum(blocked, locks), still;
	char text[TEXT_SIZE], more[TEXT_SIZE] = "";

	if (!all || !view->blocked || !(snapshot_types(view->snapshot) & TYPES_LOCKS))
		return NULL;
	still = view->blocked->sum.in_progress[PART_WHOLE].count;
	if (still)
		snprintf(more, sizeof(more), "; %" PRIu64 " still blocked", still);
	return xasprintf("Tasks waited %s in all: %.1f%% for locks, %.1f%% blocked otherwise%s",
			 text_duration(text, all), 100 * fraction(locks, all),
			 100 * fraction(blocked, all), more);
}

static void put_capture(FILE *out, const struct origin *origin)
{
	if (origin->ended)
		fputs("the history of ", out);
	else if (origin->merged > 1)
		fprintf(out, "%" PRIu32 " snapshots of ", origin->merged);
	if (origin->capture == intern(NAME_VARIOUS))
		fputs("several captures", out);
	else if (origin->no_capture)
		fputs("a look at every task", out);
	else if (origin->capture)
		fprintf(out, "capture '%s'", origin->capture);
	else
		fputs(origin->merged > 1 ? "temporary captures" : "a temporary capture", out);
	if (origin->mixed_hosts)
		fputs(" on several hosts or kernels", out);
	else if (origin->host && origin->kernel)
		fprintf(out, " on %s (%s)", origin->host, origin->kernel);
}

static void put_period(FILE *out, const struct snapshot *snapshot)
{
	const struct origin *origin = &snapshot->origin;
	char from[TEXT_SIZE], to[TEXT_SIZE];
	size_t date = strlen("YYYY-MM-DD ");

	if (!origin->started)
		return;
	text_date(from, origin->started);
	text_date(to, origin->ended ?: capped_sum(origin->started, snapshot->duration));
	if (origin->merged > 1 && !origin->ended)
		fprintf(out, ", the earliest from %s UTC", from);
	else if (origin->no_capture)
		fprintf(out, ", at %s UTC", from);
	else
		fprintf(out, ", %s to %s UTC", from, strncmp(from, to, date) ? to : to + date);
}

char *summary_origin(const struct snapshot *snapshot)
{
	const struct origin *origin = &snapshot->origin;
	size_t size;
	char *line;
	FILE *out = xmemstream(&line, &size);

	fputs("From ", out);
	put_capture(out, origin);
	put_period(out, snapshot);
	if (origin->filters)
		fprintf(out, "; %s with %s", origin->merged ? "recorded" : "captured",
			origin->filters);
	if (origin->read_filters)
		fprintf(out, "; filtered on reading with %s", origin->read_filters);
	fclose(out);
	return line;
}

void summary_print_origin(FILE *out, int indent, const struct snapshot *snapshot,
			  const struct string_list *notes)
{
	char *origin = summary_origin(snapshot);

	fprintf(out, "%*s%s\n", indent, "", origin);
	for (size_t i = 0; i < notes->count; i++)
		fprintf(out, "%*sNote: %s\n", indent, "", notes->items[i]);
	free(origin);
}

void summary_print(FILE *out, int indent, const struct view *view)
{
	char *totals = summary_totals(view), *proportion = summary_proportion(view);

	fprintf(out, "%s\n", totals);
	if (proportion)
		fprintf(out, "%*s%s\n", indent, "", proportion);
	free(proportion);
	stuck_print(out, view->snapshot);
	summary_print_origin(out, indent, view->snapshot, &view->notes);
	free(totals);
}
