/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The files of a history; docs/history.md describes them. Each call of "record --history" adds a
 * numbered file to the lowest tier. A file in a higher tier is the sum of a run of those, so that
 * a long period opens quickly, and outlasts them. Functions return 0, or -1 with an error.
 */
#ifndef LOCKMON_QUERY_HISTORY_FILES_H
#define LOCKMON_QUERY_HISTORY_FILES_H

#include "model/snapshot.h"

enum tier {
	TIER_MINUTE,
	TIER_TEN_MINUTES,
	TIER_HOUR,
	/* Not a period, but the totals that the next minute will be measured from. */
	TIER_BASELINE,
	TIER_COUNT
};

/* What a file's name says. It holds the numbers @first to @last. Times are since 1970. */
struct history_file {
	enum tier tier;
	uint64_t first;
	uint64_t last;
	uint64_t began;
	uint64_t ended;
	uint64_t capture_id;
};

/* Each tier is in the order of its numbers. It owns its arrays, and borrows @directory. */
struct history {
	const char *directory;
	struct history_file *files[TIER_COUNT];
	size_t counts[TIER_COUNT];
};

/* A directory that does not exist is an empty history. Release it even on failure. */
int history_list(struct history *history, const char *directory);
void history_release(struct history *history);
/* Returns the last file of @tier, or NULL. */
const struct history_file *history_newest(const struct history *history, enum tier tier);
/* The same for the period that has the highest number. It is a minute, unless those were deleted. */
const struct history_file *history_latest(const struct history *history);
/* The caller frees it. */
char *history_path(const struct history *history, const struct history_file *file);

/*
 * Adds the @dims and @lists (SNAPSHOT_*) of @file to @snapshot. If it fails, it has told the user
 * so, and the caller may go on without that file.
 */
int history_read(const struct history *history, const struct history_file *file,
		 struct snapshot *snapshot, uint32_t dims, uint32_t lists);
/* Writes @snapshot as @file, which comes after all others in its tier, and lists it. */
int history_write(struct history *history, const struct history_file *file,
		  const struct snapshot *snapshot);

/*
 * Reduces @snapshot, which has all that the default capture has seen, to what the history lacks.
 * Unless it is NULL, the empty @next becomes the next baseline. Returns false if the history had
 * lost its baseline, in which case there are no rows.
 */
bool history_subtract(const struct history *history, struct snapshot *snapshot,
		      struct snapshot *next);

static inline uint64_t history_middle(const struct history_file *file)
{
	return file->began / 2 + file->ended / 2;
}

#endif
