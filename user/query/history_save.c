// SPDX-License-Identifier: GPL-2.0
#include "query/history_save.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/interval.h"
#include "model/stall.h"
#include "query/history_files.h"
#include "snapshot/file.h"
#include "util/error.h"

/* Two readings of the clock that differ by more than this show that it was set. */
#define CLOCK_TOLERANCE (2 * NSEC_PER_SEC)

/* @share is a tier's part of the limit, once that has been reached. */
static const struct {
	uint64_t span;
	unsigned int share;
} tiers[TIER_BASELINE] = {
	[TIER_MINUTE] = { 60 * NSEC_PER_SEC, 2 },
	[TIER_TEN_MINUTES] = { 600 * NSEC_PER_SEC, 1 },
	[TIER_HOUR] = { 3600 * NSEC_PER_SEC, 1 },
};

/* Returns a descriptor that keeps other writers out, or -1. */
static int lock_directory(const char *directory)
{
	int fd;

	if (mkdir(directory, 0700) && errno != EEXIST)
		return fail("cannot create %s: %m", directory);
	fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd >= 0 && !flock(fd, LOCK_EX))
		return fd;
	fail("cannot write the history in %s: %m", directory);
	if (fd >= 0)
		close(fd);
	return -1;
}

static uint64_t size_of(const struct history *history, const struct history_file *file)
{
	char *path = history_path(history, file);
	struct stat status;
	int err = stat(path, &status);

	free(path);
	return err ? 0 : MAX((uint64_t)status.st_size, (uint64_t)status.st_blocks * 512);
}

static void drop(const struct history *history, const struct history_file *file)
{
	char *path = history_path(history, file);

	if (unlink(path) && errno != ENOENT)
		notice("cannot delete %s: %m", path);
	free(path);
}

/* A writer that was killed leaves its temporary file; see output.h. */
static void delete_leftovers(const char *directory)
{
	char *pattern = xasprintf("%s/.lockmon-??????", directory);
	glob_t found = {};

	glob(pattern, GLOB_NOSORT | GLOB_NOESCAPE, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		notice("an earlier run was cut off; deleting %s", found.gl_pathv[i]);
		unlink(found.gl_pathv[i]);
	}
	globfree(&found);
	free(pattern);
}

static void check_clock(const struct history_file *before, const struct history_file *file)
{
	uint64_t step = MAX(before->ended, file->began) - MIN(before->ended, file->began);
	char text[TEXT_SIZE];

	if (before->capture_id == file->capture_id && step > CLOCK_TOLERANCE)
		notice("the clock has jumped %s by %s; earlier files keep the times that it showed then",
		       file->began > before->ended ? "forwards" : "back", text_duration(text, step));
}

static uint64_t next_number(const struct history *history)
{
	uint64_t last = 0;

	for (enum tier tier = 0; tier < TIER_COUNT; tier++) {
		if (history->counts[tier])
			last = MAX(last, history_newest(history, tier)->last);
	}
	return last + 1;
}

static int add_minute(struct history *history, struct snapshot *snapshot)
{
	const struct history_file *before = history_newest(history, TIER_MINUTE);
	size_t old_baselines = history->counts[TIER_BASELINE];
	struct snapshot baseline = {};
	struct history_file file;
	int err;

	if (!history_subtract(history, snapshot, &baseline))
		notice("the history has lost its baseline, so only stalls are saved for the time since its last file");
	file = (struct history_file){
		TIER_BASELINE, next_number(history), next_number(history), snapshot->origin.started,
		snapshot->origin.ended, snapshot->origin.capture_id,
	};
	if (before)
		check_clock(before, &file);
	err = history_write(history, &file, &baseline);
	file.tier = TIER_MINUTE;
	err = err ?: history_write(history, &file, snapshot);
	snapshot_release(&baseline);
	if (err) {
		file.tier = TIER_BASELINE;
		drop(history, &file);
		return fail("%s; the next run will save this period too", error_message());
	}
	for (size_t i = 0; i < old_baselines; i++)
		drop(history, &history->files[TIER_BASELINE][i]);
	return 0;
}

static bool belong_together(const struct history_file *a, const struct history_file *b,
			    enum tier tier)
{
	return a->capture_id == b->capture_id &&
	       history_middle(a) / tiers[tier].span == history_middle(b) / tiers[tier].span;
}

/* Adds @file to @sum or, if it is damaged, the files that it is the sum of. Lowers *@offset. */
static void add_part(const struct history *history, const struct history_file *file,
		     struct snapshot *sum, uint64_t *offset)
{
	if (!history_read(history, file, sum, DIMS_ALL, SNAPSHOT_ALL)) {
		*offset = MIN(*offset, sum->origin.offset);
		return;
	}
	for (size_t i = 0; file->tier && i < history->counts[file->tier - 1]; i++) {
		const struct history_file *part = &history->files[file->tier - 1][i];

		if (part->first >= file->first && part->last <= file->last)
			add_part(history, part, sum, offset);
	}
}

static int add_sum(struct history *history, enum tier tier, const struct history_file *first,
		   const struct history_file *end)
{
	struct history_file file = *first;
	struct snapshot sum = {};
	uint64_t offset = UINT64_MAX;
	int err = 0;

	file.tier = tier;
	for (const struct history_file *each = first; each < end; each++) {
		add_part(history, each, &sum, &offset);
		file.last = each->last;
		file.began = MIN(file.began, each->began);
		file.ended = MAX(file.ended, each->ended);
	}
	if (offset != UINT64_MAX) {
		/* It is one period of one capture, and "-i" can tell what it overlaps. */
		sum.origin.capture_id = file.capture_id;
		sum.origin.offset = offset;
		sum.origin.merged = 1;
		snapshot_join_intervals(&sum);
		stalls_tidy(&sum.stalls);
		err = history_write(history, &file, &sum);
	}
	snapshot_release(&sum);
	return err;
}

/* Sums up each run of files in the tier below that no later file can join. */
static int fill_tier(struct history *history, enum tier tier)
{
	const struct history_file *minute = history_newest(history, TIER_MINUTE);
	const struct history_file *first = history->files[tier - 1], *next;
	size_t count = history->counts[tier - 1];
	uint64_t done = history->counts[tier] ? history_newest(history, tier)->last : 0;

	for (; count && first < history->files[tier - 1] + count; first = next) {
		for (next = first + 1; first->first > done && next < history->files[tier - 1] + count &&
		     belong_together(first, next, tier); next++)
			;
		if (first->first <= done)
			continue;
		if (next == history->files[tier - 1] + count && belong_together(first, minute, tier))
			break;
		if (add_sum(history, tier, first, next))
			return -1;
	}
	return 0;
}

/* Deletes the oldest file of the tier that is furthest over its share, until all fit. */
static void keep_within(const struct history *history, uint64_t limit)
{
	const struct history_file *baseline = history_newest(history, TIER_BASELINE);
	uint64_t sizes[TIER_BASELINE] = {}, total = baseline ? size_of(history, baseline) : 0, size;
	size_t deleted[TIER_BASELINE] = {};

	for (enum tier tier = 0; tier < TIER_BASELINE; tier++) {
		for (size_t i = 0; i < history->counts[tier]; i++)
			sizes[tier] += size_of(history, &history->files[tier][i]);
		total += sizes[tier];
	}
	while (total > limit) {
		enum tier worst = TIER_COUNT;

		/* The newest minute stays, since the baseline means nothing without it. */
		for (enum tier tier = 0; tier < TIER_BASELINE; tier++) {
			if (deleted[tier] + (tier == TIER_MINUTE) < history->counts[tier] &&
			    (worst == TIER_COUNT ||
			     sizes[tier] / tiers[tier].share > sizes[worst] / tiers[worst].share))
				worst = tier;
		}
		if (worst == TIER_COUNT)
			return;
		size = MIN(size_of(history, &history->files[worst][deleted[worst]]), sizes[worst]);
		drop(history, &history->files[worst][deleted[worst]++]);
		sizes[worst] -= size;
		total -= size;
	}
}

int history_save(const char *directory, uint64_t limit, int (*take)(struct snapshot *snapshot))
{
	struct snapshot snapshot = {};
	struct history history = {};
	int fd = lock_directory(directory), err;

	if (fd < 0)
		return -1;
	delete_leftovers(directory);
	err = history_list(&history, directory) ?: take(&snapshot) ?: add_minute(&history, &snapshot);
	snapshot_release(&snapshot);
	err = err ?: fill_tier(&history, TIER_TEN_MINUTES) ?: fill_tier(&history, TIER_HOUR);
	/* Even after a failure: a lower limit is how to free a full disk. */
	keep_within(&history, limit);
	if (fsync(fd) && !err)
		err = fail("cannot write the history in %s: %m", directory);
	history_release(&history);
	close(fd);
	return err;
}
