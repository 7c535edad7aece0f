// SPDX-License-Identifier: GPL-2.0
#include "query/history_files.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "model/interval.h"
#include "query/input.h"
#include "query/output.h"
#include "snapshot/file.h"
#include "util/error.h"

#define NAME_SIZE 160

static const char *const tier_names[TIER_COUNT] = { "1m", "10m", "1h", "baseline" };

static void name_file(char name[NAME_SIZE], const struct history_file *file)
{
	snprintf(name, NAME_SIZE, "%s-%09" PRIu64 "-%09" PRIu64 "-%" PRIu64 "-%" PRIu64 "-%016" PRIx64 ".json.gz",
		 tier_names[file->tier], file->first, file->last, file->began / NSEC_PER_MSEC,
		 file->ended / NSEC_PER_MSEC, file->capture_id);
}

/* Returns false for any file that lockmon did not name, which is then left alone. */
static bool parse_name(const char *name, struct history_file *file)
{
	const char *numbers = strchr(name, '-');
	char own[NAME_SIZE];

	if (!numbers || sscanf(numbers, "-%" SCNu64 "-%" SCNu64 "-%" SCNu64 "-%" SCNu64 "-%" SCNx64,
			       &file->first, &file->last, &file->began, &file->ended,
			       &file->capture_id) != 5 || file->first > file->last ||
	    file->last >= INT64_MAX)
		return false;
	file->began *= NSEC_PER_MSEC;
	file->ended *= NSEC_PER_MSEC;
	for (file->tier = 0; file->tier < TIER_COUNT; file->tier++) {
		name_file(own, file);
		if (!strcmp(name, own))
			return true;
	}
	return false;
}

static void append(struct history *history, const struct history_file *file)
{
	size_t *count = &history->counts[file->tier];

	history->files[file->tier] = grow(history->files[file->tier], *count, sizeof(*file));
	history->files[file->tier][(*count)++] = *file;
}

static int by_number(const void *left, const void *right)
{
	const struct history_file *a = left, *b = right;

	return (a->first > b->first) - (a->first < b->first);
}

int history_list(struct history *history, const char *directory)
{
	struct dirent **entries;
	int count = scandir(directory, &entries, NULL, alphasort);
	struct history_file file;

	*history = (struct history){ .directory = directory };
	if (count < 0)
		return errno == ENOENT ? 0 : fail("cannot read the history in %s: %m%s", directory,
						  errno == EACCES ? "; only root may" : "");
	for (int i = 0; i < count; i++) {
		if (parse_name(entries[i]->d_name, &file))
			append(history, &file);
		free(entries[i]);
	}
	free(entries);
	for (enum tier tier = 0; tier < TIER_COUNT; tier++) {
		if (history->counts[tier])
			qsort(history->files[tier], history->counts[tier], sizeof(file), by_number);
	}
	return 0;
}

void history_release(struct history *history)
{
	for (enum tier tier = 0; tier < TIER_COUNT; tier++)
		free(history->files[tier]);
	*history = (struct history){};
}

const struct history_file *history_newest(const struct history *history, enum tier tier)
{
	return history->counts[tier] ? &history->files[tier][history->counts[tier] - 1] : NULL;
}

const struct history_file *history_latest(const struct history *history)
{
	const struct history_file *latest = NULL, *file;

	for (enum tier tier = 0; tier < TIER_BASELINE; tier++) {
		file = history_newest(history, tier);
		if (file && (!latest || file->last > latest->last))
			latest = file;
	}
	return latest;
}

char *history_path(const struct history *history, const struct history_file *file)
{
	char name[NAME_SIZE];

	name_file(name, file);
	return xasprintf("%s/%s", history->directory, name);
}

int history_read(const struct history *history, const struct history_file *file,
		 struct snapshot *snapshot, uint32_t dims, uint32_t lists)
{
	char *path = history_path(history, file), from[TEXT_SIZE], to[TEXT_SIZE];
	struct input_file input = { .path = path };
	struct snapshot_file opened;
	int err = input_read(&input) ?:
		  snapshot_file_open(&opened, input.text, input.length, dims, lists);

	if (!err)
		err = snapshot_file_add(&opened, snapshot);
	if (err)
		notice("left out %s, which has %s to %s UTC: %s", path, text_date(from, file->began),
		       text_date(to, file->ended), error_message());
	input_release(&input);
	free(path);
	return err;
}

static int compress_into(struct output *output, const struct snapshot *snapshot)
{
	gzFile out = gzdopen(dup(fileno(output->stream)), "w");
	size_t size;
	char *text;
	FILE *plain = xmemstream(&text, &size);
	bool written;

	snapshot_write(plain, snapshot);
	fclose(plain);
	written = out && gzfwrite(text, 1, size, out) == size;
	written &= gzclose(out) == Z_OK;
	if (!written)
		fail("cannot write %s: %m", output->name);
	free(text);
	return written ? 0 : -1;
}

int history_write(struct history *history, const struct history_file *file,
		  const struct snapshot *snapshot)
{
	char *path = history_path(history, file);
	struct output output;
	int err = output_open(&output, path, NULL, OUTPUT_PRIVATE) ?:
		  compress_into(&output, snapshot) ?: output_commit(&output);

	output_close(&output);
	free(path);
	if (!err)
		append(history, file);
	return err;
}

/*
 * A baseline is written before its minute, so a crash can leave one that is too new. If the
 * minute is there instead but not its baseline, someone has deleted minutes.
 */
static const struct history_file *find_baseline(const struct history *history)
{
	const struct history_file *minute = history_latest(history);

	for (size_t i = 0; minute && i < history->counts[TIER_BASELINE]; i++) {
		if (history->files[TIER_BASELINE][i].first == minute->last)
			return &history->files[TIER_BASELINE][i];
	}
	return minute ? history_newest(history, TIER_BASELINE) : NULL;
}

bool history_subtract(const struct history *history, struct snapshot *snapshot,
		      struct snapshot *next)
{
	const struct history_file *minute = history_latest(history);
	const struct history_file *file = find_baseline(history);
	uint64_t id = snapshot->origin.capture_id, saved;
	bool whole = !minute || minute->capture_id != id;
	struct snapshot baseline = {};

	snapshot->origin.ended = snapshot->origin.started + snapshot->duration;
	snapshot->origin.merged = 1;
	if (!whole && file && file->capture_id == id)
		whole = !history_read(history, file, &baseline, DIMS_ALL,
				      (snapshot->table.count ? SNAPSHOT_ROWS : 0) | SNAPSHOT_STALLS);
	if (!whole)
		snapshot_release(&baseline);
	snapshot_subtract(snapshot, &baseline, next);
	snapshot_release(&baseline);
	if (whole)
		return true;
	/* There is no telling which waits have been saved. Stalls can safely be saved twice. */
	row_table_release(&snapshot->table);
	saved = MIN(minute->ended - MIN(minute->ended, snapshot->origin.started), snapshot->duration);
	snapshot->origin.started += saved;
	snapshot->origin.offset += saved;
	snapshot->duration -= saved;
	snapshot->stalls.begun = 0;
	snapshot->stalls.dropped = 0;
	snapshot->left_out = (struct left_out){};
	memset(snapshot->lost, 0, sizeof(snapshot->lost));
	return false;
}
