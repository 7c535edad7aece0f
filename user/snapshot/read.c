// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "model/filter.h"
#include "model/stall.h"
#include "model/type.h"
#include "snapshot/entry.h"
#include "snapshot/file.h"
#include "snapshot/json_check.h"
#include "util/error.h"

#define BYTE_ORDER_MARK	"\xef\xbb\xbf"
#define MAX_NAMES	64

typedef void (*read_entry_fn)(struct snapshot_reader *reader, struct json_slice text);

static bool starts_with(struct json_slice text, const char *prefix)
{
	return (size_t)(text.end - text.start) >= strlen(prefix) &&
	       !memcmp(text.start, prefix, strlen(prefix));
}

static struct json_slice content_of(const char *start, size_t length)
{
	struct json_slice text = { start, start + length };

	if (starts_with(text, BYTE_ORDER_MARK))
		text.start += strlen(BYTE_ORDER_MARK);
	return text;
}

static struct json_slice from_first_letter(struct json_slice text)
{
	while (text.start < text.end && is_json_space(*text.start))
		text.start++;
	return text;
}

int snapshot_sniff(const char *start, size_t length)
{
	struct json_slice text = from_first_letter(content_of(start, length));

	if (text.start == text.end)
		return fail("the file is empty");
	if (starts_with(text, "PERFILE2") || starts_with(text, "2ELIFREP"))
		return fail("this is a perf.data file; lockmon reads what 'lockmon record' saves");
	if (starts_with(text, "\xff\xfe") || starts_with(text, "\xfe\xff"))
		return fail("the file is in UTF-16; convert it with: iconv -f UTF-16 -t UTF-8");
	return *text.start == '{' ? 0 : fail("not a lockmon snapshot");
}

static int identify(struct json_members *document, struct json_slice text)
{
	bool whole = split_object(document, text);
	struct json_slice format = member_get(document, "format");
	uint64_t version;

	if (!format.start && member_get(document, "total_ns").start)
		return fail("this is a report, not a snapshot; use 'lockmon record' to save a snapshot");
	if (!slice_is(slice_content(format), SNAPSHOT_FORMAT))
		return fail("not a lockmon snapshot");
	if (!slice_number(member_get(document, "version"), &version))
		version = 0;
	if (version > SNAPSHOT_VERSION)
		return fail("the snapshot is of version %" PRIu64 ", newer than lockmon %s can read; upgrade the tool",
			    version, LOCKMON_VERSION);
	if (!whole)
		return fail("the snapshot has more than the limit of %d keys", MAX_MEMBERS);
	if (!version || !member_get(document, "rows").start ||
	    !member_get(document, "duration_ns").start)
		return fail("the snapshot lacks a valid 'version', 'rows' or 'duration_ns'");
	return 0;
}

static uint32_t read_types(struct snapshot_reader *reader, struct json_members *document,
			   const char *key)
{
	struct json_slice names[MAX_NAMES];
	size_t count = read_array(reader, document, key, names, MAX_NAMES);
	uint32_t types = 0;

	for (size_t i = 0; i < count; i++)
		types |= TYPES_ALL & BIT(read_type(reader, names[i]));
	return types;
}

/* Rows that differ only in a dimension that this release does not know are added up. */
static uint32_t read_dims(struct snapshot_reader *reader, struct json_members *document)
{
	struct json_slice names[MAX_NAMES];
	size_t count = read_array(reader, document, "dimensions", names, MAX_NAMES);
	uint32_t dims = 0;

	for (size_t i = 0; i < count; i++) {
		uint32_t found = 0;

		for_each_dim(dim, DIMS_ALL)
			found |= slice_is(slice_content(names[i]), dim_table[dim].name) ?
				 BIT(dim) : 0;
		if (!found)
			skipped_add(reader->skipped, "dimension '%s'", slice_text(names[i]) ?: "");
		dims |= found;
	}
	return dims & ~dims_with_flag(DIM_DERIVED);
}

static struct origin read_origin(struct snapshot_reader *reader, struct json_members *document)
{
	struct json_members members;
	struct origin origin;

	read_object(reader, document, "origin", &members);
	origin = (struct origin){
		.host = read_text(reader, &members, "host"),
		.kernel = read_text(reader, &members, "kernel"),
		.capture = read_text(reader, &members, "capture"),
		.filters = read_text(reader, &members, "filters"),
		.capture_id = read_hex(reader, &members, "capture_id"),
		.started = read_timestamp(reader, &members, "started_us"),
		.ended = read_timestamp(reader, &members, "ended_us"),
		.offset = read_number(reader, &members, "offset_ns", TALLY_MAX),
		.cpus = (uint32_t)read_number(reader, &members, "cpus", UINT32_MAX),
		.merged = (uint32_t)read_number(reader, &members, "merged", INT32_MAX) ?: 1,
		.mixed_hosts = read_flag(reader, &members, "mixed_hosts"),
		.mixed_kernels = read_flag(reader, &members, "mixed_kernels"),
		.raw_addresses = read_flag(reader, &members, "raw_addresses"),
	};
	member_get(&members, "tool");
	skip_unread(reader, &members, "origin field");
	return origin;
}

static struct amount read_amount(struct snapshot_reader *reader, struct json_members *document,
				 const char *count_key, const char *total_key)
{
	return (struct amount){
		read_number(reader, document, count_key, TALLY_MAX),
		read_number(reader, document, total_key, TALLY_MAX),
	};
}

static void read_losses(struct snapshot_reader *reader, struct json_members *document,
			uint64_t lost[LOCKMON_LOST_COUNT])
{
	struct json_members members;

	read_object(reader, document, "lost", &members);
	for (int reason = 0; reason < LOCKMON_LOST_COUNT; reason++)
		lost[reason] = read_number(reader, &members, loss_name(reason), TALLY_MAX);
	skip_unread(reader, &members, "waits lost for the reason");
}

/* The release that wrote the file may have skipped data itself. Keep reporting that. */
static void read_skipped(struct snapshot_reader *reader, struct json_members *document)
{
	struct json_slice items[SKIPPED_MAX_ITEMS];
	size_t count = read_array(reader, document, "skipped", items, ARRAY_SIZE(items));

	for (size_t i = 0; i < count; i++)
		skipped_add(reader->skipped, "%s", slice_text(items[i]) ?: "");
	reader->skipped->waits = read_amount(reader, document, "skipped_count", "skipped_ns");
}

/*
 * A file from release 0.1.0 has no "types" key. It has the lock types of that release, less
 * any that -Y left out, and only the text of its filters says which those were.
 */
static void types_from_text(struct snapshot *heading)
{
	const char *text = heading->origin.filters;

	heading->excluded = TYPES_KNOWN & ~(BIT(LOCKMON_TYPE_UNKNOWN) - 1);
	for (const char *at = text; at && (at = strstr(at, "-Y ")); at++) {
		const char *list = at + strlen("-Y ");
		char *types = xasprintf("%.*s", (int)strcspn(list, " ;"), list);
		struct filter filter = {};

		if ((at == text || at[-1] == ' ') && !filter_add_types(&filter, types)) {
			heading->excluded |= TYPES_KNOWN & ~filter.types;
			heading->mutex_part = filter.mutex_part ?: heading->mutex_part;
		}
		free(types);
	}
}

static int read_heading(struct snapshot_file *file, uint32_t dims)
{
	static const char *const lists[] = {
		"frames", "stacks", "truncated_stacks", "waiters", "stalls",
	};
	struct snapshot *heading = &file->heading;
	struct snapshot_reader reader = { .skipped = &heading->skipped };
	struct json_members *document = &file->document;

	*heading = (struct snapshot){};
	heading->origin = read_origin(&reader, document);
	heading->duration = read_number(&reader, document, "duration_ns", TALLY_MAX);
	heading->dims = (read_dims(&reader, document) & dims) | BIT(DIM_TYPE);
	heading->uncovered = read_types(&reader, document, "uncovered");
	heading->excluded = TYPES_KNOWN & ~read_types(&reader, document, "types");
	heading->by_kprobe = read_types(&reader, document, "by_kprobe");
	heading->by_scheduler = read_types(&reader, document, "by_scheduler");
	heading->sampled = read_types(&reader, document, "sampled");
	heading->mutex_part = read_word(&reader, document, "mutex_part", part_words, PART_COUNT,
					PART_WHOLE);
	if (!member_get(document, "types").start)
		types_from_text(heading);
	heading->left_out = (struct left_out){
		.rejected = read_amount(&reader, document, "rejected_count", "rejected_ns"),
		.undecided = read_amount(&reader, document, "undecided_count", "undecided_ns"),
		.truncated = read_amount(&reader, document, "truncated_count", "truncated_ns"),
	};
	heading->estimated = read_flag(&reader, document, "estimated");
	heading->has_caches = read_flag(&reader, document, "caches");
	heading->has_waiters = file->lists & SNAPSHOT_WAITERS && member_get(document, "waiters").start;
	heading->has_stalls = file->lists & SNAPSHOT_STALLS && member_get(document, "stalls").start;
	heading->stalls.begun = read_number(&reader, document, "stall_count", TALLY_MAX);
	heading->stalls.dropped = read_number(&reader, document, "stalls_dropped", TALLY_MAX);
	read_losses(&reader, document, heading->lost);
	read_skipped(&reader, document);

	/* Mark these as known, so that they are not reported as skipped. They are read later. */
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		member_get(document, lists[i]);
	skip_unread(&reader, document, "key");
	return reader.failed ? -1 : 0;
}

static int read_list(struct snapshot_reader *reader, struct json_members *document, const char *key,
		     read_entry_fn read_entry)
{
	struct json_slice list = member_get(document, key), entry;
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

static int read_stacks(struct snapshot_reader *reader, struct json_members *document)
{
	reader->guess_truncated = !member_get(document, "truncated_stacks").start;
	return read_list(reader, document, "truncated_stacks", read_truncated) ?:
	       read_list(reader, document, "frames", read_frame) ?:
	       read_list(reader, document, "stacks", read_stack);
}

int snapshot_file_add(struct snapshot_file *file, struct snapshot *snapshot)
{
	struct snapshot_reader reader = { .snapshot = snapshot, .skipped = &snapshot->skipped };
	struct json_members *document = &file->document;
	bool rows = file->lists & SNAPSHOT_ROWS;
	bool stalls = file->heading.has_stalls && !slice_is(member_get(document, "stalls"), "[]");
	int err = 0;

	snapshot_merge_heading(snapshot, &file->heading);
	reader.with_stacks = (rows && snapshot->dims & dims_of_kind(DIM_IS_STACK)) ||
			     snapshot->has_waiters || stalls;
	if (reader.with_stacks)
		err = read_stacks(&reader, document);
	if (!err && rows)
		err = read_list(&reader, document, "rows", read_row);
	if (!err && snapshot->has_waiters)
		err = read_list(&reader, document, "waiters", read_waiter);
	if (!err && stalls)
		err = read_list(&reader, document, "stalls", read_stall);
	if (snapshot->stalls.count > 2 * STALLS_MAX)
		stalls_tidy(&snapshot->stalls);
	free(reader.truncated.items);
	free(reader.frames);
	free(reader.stacks);
	return err;
}

int snapshot_file_open(struct snapshot_file *file, const char *text, size_t length, uint32_t dims,
		       uint32_t lists)
{
	struct json_slice content = content_of(text, length);

	file->lists = lists;
	return snapshot_sniff(text, length) ?:
	       json_check(content.start, content.end - content.start) ?:
	       identify(&file->document, from_first_letter(content)) ?:
	       read_heading(file, dims);
}
