// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "snapshot/entry.h"
#include "snapshot/file.h"
#include "snapshot/json_check.h"
#include "util/error.h"

#define BYTE_ORDER_MARK	"\xef\xbb\xbf"
#define MAX_NAMES	64
#define STACK_DIMS	(BIT(DIM_STACK) | BIT(DIM_HOLDER_STACK) | BIT(DIM_USER_STACK))

typedef void (*read_entry_fn)(struct reader *reader, struct piece text);

static bool starts_with(struct piece text, const char *prefix)
{
	return (size_t)(text.end - text.start) >= strlen(prefix) &&
	       !memcmp(text.start, prefix, strlen(prefix));
}

static struct piece content_of(const char *start, size_t length)
{
	struct piece text = { start, start + length };

	if (starts_with(text, BYTE_ORDER_MARK))
		text.start += strlen(BYTE_ORDER_MARK);
	return text;
}

static struct piece from_first_letter(struct piece text)
{
	while (text.start < text.end && is_json_space(*text.start))
		text.start++;
	return text;
}

int snapshot_sniff(const char *start, size_t length)
{
	struct piece text = from_first_letter(content_of(start, length));

	if (text.start == text.end)
		return fail("the file is empty");
	if (starts_with(text, "PERFILE2") || starts_with(text, "2ELIFREP"))
		return fail("this is a perf.data file; lockmon reads what 'lockmon record' saves");
	if (starts_with(text, "\x1f\x8b"))
		return fail("the file is compressed; try: zcat FILE | lockmon dump -i-");
	if (starts_with(text, "\xff\xfe") || starts_with(text, "\xfe\xff"))
		return fail("the file is in UTF-16; convert it with: iconv -f UTF-16 -t UTF-8");
	return *text.start == '{' ? 0 : fail("not a lockmon snapshot");
}

static int identify(struct object *document, struct piece text)
{
	bool whole = split_object(document, text);
	struct piece format = object_get(document, "format");
	uint64_t version;

	if (!format.start && object_get(document, "total_ns").start)
		return fail("this is a report, not a snapshot; 'lockmon record' saves those");
	if (!piece_is(piece_content(format), SNAPSHOT_FORMAT))
		return fail("not a lockmon snapshot");
	if (!piece_number(object_get(document, "version"), &version))
		version = 0;
	if (version > SNAPSHOT_VERSION)
		return fail("the snapshot is of version %" PRIu64 ", newer than lockmon %s reads",
			    version, LOCKMON_VERSION);
	if (!whole)
		return fail("the snapshot has more than the limit of %d keys", MAX_MEMBERS);
	if (!version || !object_get(document, "rows").start ||
	    !object_get(document, "duration_ns").start)
		return fail("the snapshot lacks a valid 'version', 'rows' or 'duration_ns'");
	return 0;
}

static uint32_t read_types(struct reader *reader, const struct object *document, const char *key)
{
	struct piece names[MAX_NAMES];
	size_t count = read_array(reader, document, key, names, MAX_NAMES);
	uint32_t types = 0;

	for (size_t i = 0; i < count; i++)
		types |= BIT(read_type(reader, names[i]));
	return types;
}

/* One that this release does not know is summed over, like any that is not wanted. */
static uint32_t read_dims(struct reader *reader, const struct object *document)
{
	struct piece names[MAX_NAMES];
	size_t count = read_array(reader, document, "dimensions", names, MAX_NAMES);
	uint32_t dims = 0;

	for (size_t i = 0; i < count; i++) {
		for (int dim = 0; dim < DIM_COUNT; dim++)
			dims |= piece_is(piece_content(names[i]), dim_table[dim].name) ? BIT(dim) : 0;
	}
	return dims & ~BIT(DIM_CALLER);
}

static struct origin read_origin(struct reader *reader, const struct object *document)
{
	struct object origin;
	uint32_t merged;

	read_object(reader, document, "origin", &origin);
	merged = (uint32_t)read_number(reader, &origin, "merged", INT32_MAX);
	return (struct origin){
		.host = read_text(reader, &origin, "host"),
		.kernel = read_text(reader, &origin, "kernel"),
		.capture = read_text(reader, &origin, "capture"),
		.filters = read_text(reader, &origin, "filters"),
		.started = read_moment(reader, &origin, "started_us"),
		.cpus = (uint32_t)read_number(reader, &origin, "cpus", UINT32_MAX),
		.merged = MAX(merged, 1),
		.mixed_hosts = read_flag(reader, &origin, "mixed_hosts"),
		.mixed_kernels = read_flag(reader, &origin, "mixed_kernels"),
		.raw_addresses = read_flag(reader, &origin, "raw_addresses"),
	};
}

static void read_heading(struct reader *reader, const struct object *document, uint32_t dims)
{
	struct snapshot file = {
		.origin = read_origin(reader, document),
		.duration = read_number(reader, document, "duration_ns", TALLY_MAX),
		.dims = (read_dims(reader, document) & dims) | BIT(DIM_TYPE),
		.uncovered = read_types(reader, document, "uncovered"),
		.by_kprobe = read_types(reader, document, "by_kprobe"),
		.undecided.count = read_number(reader, document, "undecided_count", TALLY_MAX),
		.undecided.total = read_number(reader, document, "undecided_ns", TALLY_MAX),
		.estimated = read_flag(reader, document, "estimated"),
		.has_waiters = dims & LOAD_WAITERS && object_get(document, "waiters").start,
	};
	struct object lost;

	read_object(reader, document, "lost", &lost);
	for (int reason = 0; reason < LOCKMON_LOST_COUNT; reason++)
		file.lost[reason] = read_number(reader, &lost, loss_name(reason), TALLY_MAX);
	snapshot_merge_heading(reader->snapshot, &file);
}

static int read_list(struct reader *reader, const struct object *document, const char *key,
		     read_entry_fn read_entry)
{
	struct piece list = object_get(document, key), entry;
	struct splitter splitter;

	if (!list.start)
		return 0;
	if (!split_array(&splitter, list))
		return fail("'%s' must be an array", key);
	while (split_next(&splitter, &entry)) {
		read_entry(reader, entry);
		if (reader->failed)
			return fail("%s[%zu]: %s", key, splitter.taken - 1, error_message());
	}
	return 0;
}

static int read_document(struct reader *reader, const struct object *document, uint32_t dims)
{
	const struct snapshot *snapshot = reader->snapshot;

	read_heading(reader, document, dims);
	if (reader->failed)
		return -1;
	reader->with_stacks = snapshot->dims & STACK_DIMS || snapshot->has_waiters;
	if (reader->with_stacks && (read_list(reader, document, "frames", read_frame) ||
				    read_list(reader, document, "stacks", read_stack)))
		return -1;
	if (read_list(reader, document, "rows", read_row))
		return -1;
	return snapshot->has_waiters ? read_list(reader, document, "waiters", read_waiter) : 0;
}

int snapshot_read(struct snapshot *snapshot, const char *text, size_t length, uint32_t dims)
{
	struct reader reader = { .snapshot = snapshot };
	struct piece content = content_of(text, length);
	struct object document;
	int err;

	if (snapshot_sniff(text, length) || json_check(content.start, content.end - content.start) ||
	    identify(&document, from_first_letter(content)))
		return -1;
	err = read_document(&reader, &document, dims);
	free(reader.frames);
	free(reader.stacks);
	return err;
}
