// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "format/json_split.h"
#include "format/snapshot_entry.h"
#include "format/snapshot_file.h"
#include "model/error.h"

#define BYTE_ORDER_MARK	"\xef\xbb\xbf"
#define MAX_MEMBERS	64
#define STACK_DIMS	(BIT(DIM_STACK) | BIT(DIM_HOLDER_STACK) | BIT(DIM_USER_STACK))

/* The long lists, in the order that they must be read. */
enum list {
	LIST_FRAMES,
	LIST_STACKS,
	LIST_ROWS,
	LIST_WAITERS,
	LIST_COUNT
};

struct list_info {
	const char *key;
	void (*read)(struct reader *reader, const json_t *entry);
};

static const struct list_info list_infos[LIST_COUNT] = {
	[LIST_FRAMES]	= { "frames", read_frame },
	[LIST_STACKS]	= { "stacks", read_stack },
	[LIST_ROWS]	= { "rows", read_row },
	[LIST_WAITERS]	= { "waiters", read_waiter },
};

struct document {
	json_t *heading;		/* every other member, parsed */
	struct piece lists[LIST_COUNT];
};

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
	while (text.start < text.end && isspace((unsigned char)*text.start))
		text.start++;
	return text;
}

int snapshot_sniff(const char *start, size_t length)
{
	struct piece text = content_of(start, length);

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

static int add_member(struct document *document, const char *key, struct piece value)
{
	json_t *parsed;

	for (int list = 0; list < LIST_COUNT; list++) {
		if (strcmp(key, list_infos[list].key) != 0)
			continue;
		if (document->lists[list].start)
			return fail("'%s' is there twice", key);
		document->lists[list] = value;
		return 0;
	}
	parsed = piece_parse(value);
	return parsed ? json_object_set_new(document->heading, key, parsed) : -1;
}

static int split_document(struct document *document, struct piece text)
{
	struct splitter splitter;
	struct piece key, value;
	int more;

	if (split_begin(&splitter, text, '{'))
		return -1;
	while ((more = split_next(&splitter, &key, &value)) > 0) {
		json_t *name = piece_parse(key);
		int err = json_is_string(name) ? add_member(document, json_string_value(name), value) :
						 fail("bad JSON: a key expected");

		json_decref(name);
		if (err)
			return -1;
		if (splitter.taken > MAX_MEMBERS)
			return fail("not a lockmon snapshot");
	}
	return more;
}

/* What the file is matters more than what is wrong with it, so this overrules @err. */
static int identify(const struct document *document, int err)
{
	const char *format = json_string_value(json_object_get(document->heading, "format"));
	json_int_t version = json_integer_value(json_object_get(document->heading, "version"));

	if (!format && json_object_get(document->heading, "total_ns"))
		return fail("this is a report, not a snapshot; 'lockmon record' saves those");
	if (format ? strcmp(format, SNAPSHOT_FORMAT) != 0 : !err)
		return fail("not a lockmon snapshot");
	if (format && version > SNAPSHOT_VERSION)
		return fail("the snapshot is of version %lld, newer than this lockmon (%s) reads",
			    (long long)version, LOCKMON_VERSION);
	if (err)
		return -1;
	if (version < 1)
		return fail("the snapshot has no valid 'version'");
	if (!document->lists[LIST_ROWS].start || !json_object_get(document->heading, "duration_ns"))
		return fail("the snapshot lacks 'rows' or 'duration_ns'");
	return 0;
}

static const json_t *read_member(struct reader *reader, const json_t *heading, const char *key,
				 json_type type)
{
	const json_t *value = json_object_get(heading, key);

	if (value && json_typeof(value) != type)
		reader_refuse(reader, key, type == JSON_ARRAY ? "an array" : "an object");
	return value;
}

static uint32_t read_types(struct reader *reader, const json_t *heading, const char *key)
{
	const json_t *names = read_member(reader, heading, key, JSON_ARRAY);
	uint32_t types = 0;

	for (size_t i = 0; i < json_array_size(names); i++)
		types |= BIT(read_type(reader, json_array_get(names, i)));
	return types;
}

/* One that this release does not know is summed over, like any that is not wanted. */
static uint32_t read_dims(struct reader *reader, const json_t *heading)
{
	const json_t *names = read_member(reader, heading, "dimensions", JSON_ARRAY);
	uint32_t dims = 0;

	for (size_t i = 0; i < json_array_size(names); i++) {
		const char *name = json_string_value(json_array_get(names, i));

		for (int dim = 0; name && dim < DIM_COUNT; dim++)
			dims |= strcmp(name, dim_name(dim)) ? 0 : BIT(dim);
	}
	return dims & ~BIT(DIM_CALLER);
}

static struct origin read_origin(struct reader *reader, const json_t *object)
{
	uint32_t merged = (uint32_t)read_number(reader, object, "merged", INT32_MAX);

	return (struct origin){
		.host = read_text(reader, object, "host"),
		.kernel = read_text(reader, object, "kernel"),
		.capture = read_text(reader, object, "capture"),
		.filters = read_text(reader, object, "filters"),
		.started = read_moment(reader, object, "started_us"),
		.cpus = (uint32_t)read_number(reader, object, "cpus", UINT32_MAX),
		.merged = MAX(merged, 1),
		.mixed_hosts = read_flag(reader, object, "mixed_hosts"),
		.mixed_kernels = read_flag(reader, object, "mixed_kernels"),
		.raw_addresses = read_flag(reader, object, "raw_addresses"),
	};
}

static void read_heading(struct reader *reader, const struct document *document, uint32_t dims)
{
	const json_t *heading = document->heading;
	const json_t *lost = read_member(reader, heading, "lost", JSON_OBJECT);
	struct snapshot file = {
		.origin = read_origin(reader, read_member(reader, heading, "origin", JSON_OBJECT)),
		.duration = read_number(reader, heading, "duration_ns", TALLY_MAX),
		.dims = (read_dims(reader, heading) & dims) | BIT(DIM_TYPE),
		.uncovered = read_types(reader, heading, "uncovered"),
		.by_kprobe = read_types(reader, heading, "by_kprobe"),
		.undecided.count = read_number(reader, heading, "undecided_count", TALLY_MAX),
		.undecided.total = read_number(reader, heading, "undecided_ns", TALLY_MAX),
		.estimated = read_flag(reader, heading, "estimated"),
		.has_waiters = dims & LOAD_WAITERS && document->lists[LIST_WAITERS].start,
	};

	for (int reason = 0; reason < LOCKMON_LOST_COUNT; reason++)
		file.lost[reason] = read_number(reader, lost, loss_name(reason), TALLY_MAX);
	snapshot_merge_heading(reader->snapshot, &file);
}

static int read_list(struct reader *reader, const struct document *document, enum list list)
{
	const struct list_info *info = &list_infos[list];
	struct splitter splitter;
	struct piece text;
	int more;

	if (!document->lists[list].start)
		return 0;
	if (split_begin(&splitter, document->lists[list], '['))
		return fail("'%s' must be an array", info->key);
	while ((more = split_next(&splitter, NULL, &text)) > 0) {
		json_t *entry = piece_parse(text);

		if (!entry)
			break;
		info->read(reader, entry);
		json_decref(entry);
		if (reader->failed)
			break;
	}
	return more ? fail("%s[%zu]: %s", info->key, splitter.taken - 1, error_message()) : 0;
}

static int read_document(struct reader *reader, const struct document *document, uint32_t dims)
{
	const struct snapshot *snapshot = reader->snapshot;

	read_heading(reader, document, dims);
	if (reader->failed)
		return -1;
	reader->with_stacks = snapshot->dims & STACK_DIMS || snapshot->has_waiters;
	if (reader->with_stacks &&
	    (read_list(reader, document, LIST_FRAMES) || read_list(reader, document, LIST_STACKS)))
		return -1;
	if (read_list(reader, document, LIST_ROWS))
		return -1;
	return snapshot->has_waiters ? read_list(reader, document, LIST_WAITERS) : 0;
}

int snapshot_read(struct snapshot *snapshot, const char *text, size_t length, uint32_t dims)
{
	struct reader reader = { .snapshot = snapshot };
	struct document document = {};
	int err;

	if (snapshot_sniff(text, length))
		return -1;
	document.heading = allocated(json_object());
	err = identify(&document, split_document(&document, content_of(text, length)));
	if (!err)
		err = read_document(&reader, &document, dims);
	json_decref(document.heading);
	free(reader.frames);
	free(reader.stacks);
	return err;
}
