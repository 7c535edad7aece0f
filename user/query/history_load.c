// SPDX-License-Identifier: GPL-2.0
/*
 * A file cannot be divided, so its rows belong to the period that has its middle. Periods that
 * follow each other therefore add up to the whole. Stalls have times of their own, and are taken
 * from every file that reaches into the period.
 */
#include "query/history_load.h"

#include <string.h>

#include "model/interval.h"
#include "model/stall.h"
#include "query/collector.h"
#include "query/history_files.h"
#include "snapshot/file.h"
#include "util/error.h"

/* A stall is logged only once it has passed its threshold, so it can be in the next file. */
#define STALL_DELAY (10 * NSEC_PER_SEC)

/**
 * struct loader - one walk through the history, in the order of the files' numbers
 * @history: its files
 * @period: what was asked for
 * @dims: to load
 * @lists: to load
 * @next: the first file of each tier that has not been looked at
 * @snapshot: gets the files that belong to the period
 * @nearby: gets the stalls of the others
 * @around: of those, the one that has most of the period, or NULL
 */
struct loader {
	struct history history;
	struct time_range period;
	uint32_t dims;
	uint32_t lists;
	size_t next[TIER_BASELINE];
	struct snapshot *snapshot;
	struct snapshot nearby;
	const struct history_file *around;
};

static bool is_near(const struct loader *loader, const struct history_file *file)
{
	return file->ended >= loader->period.since &&
	       file->began - MIN(file->began, STALL_DELAY) <= loader->period.until;
}

static bool has_middle(const struct loader *loader, const struct history_file *file)
{
	return history_middle(file) >= loader->period.since &&
	       history_middle(file) < loader->period.until;
}

/* Returns 0 if @file is NULL or outside the period, and otherwise 1 more than their overlap. */
static uint64_t reach(const struct loader *loader, const struct history_file *file)
{
	if (!file || file->began > loader->period.until || file->ended < loader->period.since)
		return 0;
	return MIN(file->ended, loader->period.until) - MAX(file->began, loader->period.since) + 1;
}

/* Returns the next file of @tier whose numbers are from @first to @last, or NULL. */
static const struct history_file *peek(struct loader *loader, enum tier tier, uint64_t first,
				       uint64_t last)
{
	const struct history_file *files = loader->history.files[tier];
	size_t *next = &loader->next[tier], count = loader->history.counts[tier];

	while (*next < count && files[*next].first < first)
		++*next;
	return *next < count && files[*next].last <= last ? &files[*next] : NULL;
}

/* Whether to read @file rather than the files that it is the sum of. The oldest of those go first. */
static bool prefers_sum(struct loader *loader, const struct history_file *file)
{
	const struct history_file *part;

	if (file->began >= loader->period.since && file->ended < loader->period.until)
		return true;
	for (enum tier tier = 0; tier < file->tier; tier++) {
		part = peek(loader, tier, file->first, file->last);
		if (part && part->first == file->first)
			return false;
	}
	return true;
}

static int load_file(struct loader *loader, const struct history_file *file)
{
	if (has_middle(loader, file))
		return history_read(&loader->history, file, loader->snapshot, loader->dims,
				    loader->lists);
	if (reach(loader, file) > reach(loader, loader->around))
		loader->around = file;
	return loader->lists & SNAPSHOT_STALLS ?
	       history_read(&loader->history, file, &loader->nearby, 0, SNAPSHOT_STALLS) : 0;
}

/* Loads the numbers from @first to @last, from @tier or those below it. */
static void walk(struct loader *loader, enum tier tier, uint64_t first, uint64_t last)
{
	const struct history_file *file;

	while ((file = peek(loader, tier, first, last))) {
		if (tier)
			walk(loader, tier - 1, first, file->first - 1);
		/* A sum that is damaged can be made up for. */
		if (is_near(loader, file) && (!prefers_sum(loader, file) || load_file(loader, file)) &&
		    tier)
			walk(loader, tier - 1, file->first, file->last);
		first = file->last + 1;
	}
	if (tier)
		walk(loader, tier - 1, first, last);
}

static void add_stalls(struct snapshot *snapshot, const struct stalls *stalls)
{
	for (size_t i = 0; i < stalls->count; i++)
		snapshot_add_stall(snapshot, &stalls->items[i]);
}

static void add_rows(struct loader *loader, const struct snapshot *unsaved)
{
	struct snapshot heading = *unsaved;

	heading.table = (struct row_table){};
	heading.stalls.items = NULL;
	heading.stalls.count = 0;
	heading.dims &= loader->dims | BIT(DIM_TYPE);
	snapshot_merge_heading(loader->snapshot, &heading);
	for (size_t i = 0; i < unsaved->table.count; i++)
		snapshot_add(loader->snapshot, unsaved->table.rows[i]);
}

/* Takes what the default capture has seen since the last file. Returns false if there is none. */
static bool take_unsaved(struct loader *loader, struct snapshot *unsaved, struct history_file *span)
{
	const struct history_file *newest = history_latest(&loader->history);

	if ((newest && newest->ended - MIN(newest->ended, STALL_DELAY) > loader->period.until) ||
	    collector_take_default(unsaved, loader->lists & SNAPSHOT_ROWS))
		return false;
	/* Another directory may hold another host's history. */
	if (!strcmp(loader->history.directory, DEFAULT_HISTORY_DIR) ||
	    (newest && newest->capture_id == unsaved->origin.capture_id)) {
		history_subtract(&loader->history, unsaved, NULL);
		*span = (struct history_file){
			.began = unsaved->origin.started, .ended = unsaved->origin.ended,
		};
		return true;
	}
	return false;
}

static bool is_in_period(void *context, const struct stall *stall)
{
	const struct time_range *period = context;

	return stall_end(stall) >= period->since && stall->began <= period->until;
}

static int refuse(const struct loader *loader)
{
	uint64_t began = UINT64_MAX, ended = 0;
	char from[TEXT_SIZE], to[TEXT_SIZE];

	for (enum tier tier = 0; tier < TIER_BASELINE; tier++) {
		for (size_t i = 0; i < loader->history.counts[tier]; i++) {
			began = MIN(began, loader->history.files[tier][i].began);
			ended = MAX(ended, loader->history.files[tier][i].ended);
		}
	}
	if (!ended)
		return fail("there is no history in %s; 'systemctl enable --now lockmon' keeps one",
			    loader->history.directory);
	return fail("the history has nothing for that period; it runs from %s to %s UTC",
		    text_date(from, began), text_date(to, ended));
}

/* A period that is too short to have any file's middle gets the file that has most of it. */
static void widen(struct loader *loader, const struct snapshot *unsaved,
		  const struct history_file *span)
{
	char from[TEXT_SIZE], to[TEXT_SIZE];

	if (reach(loader, span) > reach(loader, loader->around)) {
		add_rows(loader, unsaved);
	} else {
		span = loader->around;
		if (!span || history_read(&loader->history, span, loader->snapshot, loader->dims,
					  loader->lists))
			return;
	}
	if (loader->lists & SNAPSHOT_ROWS)
		notice("the history is not divided that finely, so the figures are for %s to %s UTC",
		       text_date(from, span->began), text_date(to, span->ended));
}

static void load(struct loader *loader)
{
	struct snapshot *snapshot = loader->snapshot, unsaved = {};
	struct history_file span;
	bool has_unsaved = take_unsaved(loader, &unsaved, &span);

	walk(loader, TIER_HOUR, 1, UINT64_MAX);
	if (has_unsaved && has_middle(loader, &span))
		add_rows(loader, &unsaved);
	if (!snapshot->origin.merged)
		widen(loader, &unsaved, has_unsaved ? &span : NULL);
	if (has_unsaved)
		add_stalls(snapshot, &unsaved.stalls);
	add_stalls(snapshot, &loader->nearby.stalls);
	snapshot_release(&unsaved);
}

int history_load(const struct plan *plan, struct time_range period, struct snapshot *snapshot)
{
	struct loader loader = {
		.period = period, .dims = plan->dims, .lists = plan_lists(plan), .snapshot = snapshot,
	};
	int err = history_list(&loader.history, plan->query->history_dir);

	if (!err)
		load(&loader);
	if (!err && !snapshot->origin.merged)
		err = refuse(&loader);
	snapshot_join_intervals(snapshot);
	stalls_tidy(&snapshot->stalls);
	stalls_retain(&snapshot->stalls, is_in_period, &period);
	snapshot_release(&loader.nearby);
	history_release(&loader.history);
	return err;
}
