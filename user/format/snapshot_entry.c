// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "format/snapshot_entry.h"
#include "format/snapshot_file.h"
#include "model/error.h"
#include "model/filter.h"
#include "model/type.h"

void reader_refuse(struct reader *reader, const char *key, const char *wanted)
{
	if (!reader->failed)
		fail("'%s' must be %s", key, wanted);
	reader->failed = true;
}

static uint64_t as_number(struct reader *reader, const json_t *value, const char *key,
			  uint64_t max)
{
	json_int_t number = json_integer_value(value);

	if (json_is_integer(value) && number >= 0 && (uint64_t)number <= max)
		return (uint64_t)number;
	reader_refuse(reader, key, "a whole number within its range");
	return 0;
}

static const char *as_text(struct reader *reader, const json_t *value, const char *key)
{
	if (json_is_string(value))
		return intern_inert(json_string_value(value), json_string_length(value));
	reader_refuse(reader, key, "a string");
	return NULL;
}

static uint32_t as_word(struct reader *reader, const json_t *value, const char *key,
			const char *const *words, size_t count)
{
	for (uint32_t i = 0; json_is_string(value) && i < count; i++) {
		if (!strcmp(json_string_value(value), words[i]))
			return i;
	}
	reader_refuse(reader, key, "one of the format's words for it");
	return 0;
}

uint64_t read_number(struct reader *reader, const json_t *object, const char *key, uint64_t max)
{
	const json_t *value = json_object_get(object, key);

	return value ? as_number(reader, value, key, max) : 0;
}

const char *read_text(struct reader *reader, const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);

	return value ? as_text(reader, value, key) : NULL;
}

bool read_flag(struct reader *reader, const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);

	if (value && !json_is_boolean(value))
		reader_refuse(reader, key, "true or false");
	return json_is_true(value);
}

uint64_t read_moment(struct reader *reader, const json_t *object, const char *key)
{
	return read_number(reader, object, key, TALLY_MAX / NSEC_PER_USEC) * NSEC_PER_USEC;
}

enum lockmon_type read_type(struct reader *reader, const json_t *name)
{
	if (!json_is_string(name))
		reader_refuse(reader, "type", "a string");
	for (unsigned int type = 0; json_is_string(name) && type < LOCKMON_TYPE_COUNT; type++) {
		if (!strcmp(json_string_value(name), type_name(type)))
			return type;
	}
	return LOCKMON_TYPE_UNKNOWN;
}

static uint64_t read_hex(struct reader *reader, const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);
	uint64_t number = 0;

	if (value && !(json_is_string(value) && lock_term_address(json_string_value(value), &number)))
		reader_refuse(reader, key, "a string of hexadecimal digits");
	return number;
}

void read_frame(struct reader *reader, const json_t *entry)
{
	struct frame frame = {
		.symbol = read_text(reader, entry, "symbol"),
		.module = read_text(reader, entry, "module"),
		.file = read_text(reader, entry, "file"),
		.offset = read_hex(reader, entry, "offset"),
		.address = read_hex(reader, entry, "address"),
		.line = (uint32_t)read_number(reader, entry, "line", UINT32_MAX),
		.user = read_flag(reader, entry, "user"),
		.inlined = read_flag(reader, entry, "inlined"),
	};

	if (!json_is_object(entry))
		reader_refuse(reader, "frame", "an object");
	reader->frames = grow(reader->frames, reader->frame_count, sizeof(const struct frame *));
	reader->frames[reader->frame_count++] = frame_intern(&frame);
}

void read_stack(struct reader *reader, const json_t *entry)
{
	const struct frame *frames[STACK_MAX_DEPTH];
	size_t depth = json_array_size(entry);

	if (!json_is_array(entry) || depth > STACK_MAX_DEPTH) {
		reader_refuse(reader, "stack", "an array of at most 1024 frames");
		return;
	}
	for (size_t i = 0; i < depth; i++) {
		uint64_t frame = as_number(reader, json_array_get(entry, i), "frame", TALLY_MAX);

		if (frame >= reader->frame_count) {
			reader_refuse(reader, "frame", "the number of one of the file's frames");
			return;
		}
		frames[i] = reader->frames[frame];
	}
	reader->stacks = grow(reader->stacks, reader->stack_count, sizeof(const struct stack *));
	reader->stacks[reader->stack_count++] = depth ? stack_intern(frames, depth) : stack_empty();
}

static const struct stack *read_stack_number(struct reader *reader, const json_t *entry,
					     enum dim dim)
{
	const json_t *value = json_object_get(entry, dim_key(dim));
	uint64_t stack;

	if (!value || !reader->with_stacks)
		return NULL;
	stack = as_number(reader, value, dim_key(dim), TALLY_MAX);
	if (stack < reader->stack_count)
		return reader->stacks[stack];
	reader_refuse(reader, dim_key(dim), "the number of one of the file's stacks");
	return NULL;
}

static struct actor read_actor(struct reader *reader, const json_t *entry, const char *key)
{
	const json_t *value = json_object_get(entry, key);

	if (!value)
		return (struct actor){};
	if (!json_is_array(value))
		return actor_from_protocol(&(struct lockmon_actor){
			.kind = as_word(reader, value, key, actor_words, ARRAY_SIZE(actor_words)),
		});
	return (struct actor){
		.name = as_text(reader, json_array_get(value, 0), key),
		.id = (uint32_t)as_number(reader, json_array_get(value, 1), key, UINT32_MAX),
		.kind = LOCKMON_ACTOR_TASK,
	};
}

static struct row_key read_key(struct reader *reader, const json_t *entry)
{
	const json_t *detail = json_object_get(entry, "detail");

	return (struct row_key){
		.type = read_type(reader, json_object_get(entry, "type")),
		.detail = detail ? as_word(reader, detail, "detail", detail_words,
					   ARRAY_SIZE(detail_words)) : LOCKMON_DETAIL_FULL,
		.lock = read_text(reader, entry, "lock"),
		.address = read_hex(reader, entry, "address"),
		.cgroup = read_text(reader, entry, "cgroup"),
		.cpu = (uint32_t)read_number(reader, entry, "cpu", CPU_OTHER - 1),
		.task = read_actor(reader, entry, "task"),
		.process = read_actor(reader, entry, "process"),
		.holder = read_actor(reader, entry, "holder"),
		.stack = read_stack_number(reader, entry, DIM_STACK),
		.holder_stack = read_stack_number(reader, entry, DIM_HOLDER_STACK),
		.user_stack = read_stack_number(reader, entry, DIM_USER_STACK),
	};
}

static struct lockmon_times read_times(struct reader *reader, const json_t *entry, const char *key)
{
	const json_t *value = json_object_get(entry, key);
	struct lockmon_times times = {};

	if (!value)
		return times;
	if (json_array_size(value) != 4)
		reader_refuse(reader, key, "[count, total, min, max]");
	times.count = as_number(reader, json_array_get(value, 0), key, TALLY_MAX);
	times.total = as_number(reader, json_array_get(value, 1), key, TALLY_MAX);
	times.min = as_number(reader, json_array_get(value, 2), key, TALLY_MAX);
	times.max = as_number(reader, json_array_get(value, 3), key, TALLY_MAX);
	if (times.count && times.min > times.max)
		reader_refuse(reader, key, "[count, total, min, max], with min no more than max");
	return times;
}

/* @histogram has room for every bucket. */
static void read_histogram(struct reader *reader, const json_t *entry, struct histogram *histogram)
{
	const json_t *pairs = json_object_get(entry, "histogram");

	if (pairs && !json_is_array(pairs))
		reader_refuse(reader, "histogram", "an array");
	for (size_t i = 0; i < json_array_size(pairs); i += 2) {
		uint64_t bucket = as_number(reader, json_array_get(pairs, i), "histogram",
					    LOCKMON_BUCKETS - 1);

		if (reader->failed || histogram->mask >> bucket) {
			reader_refuse(reader, "histogram", "in the order of its buckets");
			return;
		}
		histogram->mask |= UINT64_C(1) << bucket;
		histogram->counts[i / 2] = as_number(reader, json_array_get(pairs, i + 1),
						     "histogram", TALLY_MAX);
	}
}

void read_row(struct reader *reader, const json_t *entry)
{
	const json_t *place = json_object_get(entry, "place");
	struct row row = { .key = read_key(reader, entry) };
	struct tally *tally = &row.tally;
	uint64_t counts[LOCKMON_BUCKETS];

	if (place) {
		row.place = as_word(reader, json_array_get(place, 0), "place", place_words,
				    ARRAY_SIZE(place_words));
		row.place_id = (uint32_t)as_number(reader, json_array_get(place, 1), "place",
						   UINT32_MAX);
	}
	for (int part = 0; part < PART_COUNT; part++) {
		tally->finished[part] = read_times(reader, entry, finished_keys[part]);
		tally->unfinished[part] = read_times(reader, entry, unfinished_keys[part]);
	}
	tally->hold = read_times(reader, entry, "hold");
	tally->failed = read_number(reader, entry, "failed", TALLY_MAX);
	tally->worst.began = read_moment(reader, entry, "worst_us");
	tally->worst.task = read_actor(reader, entry, "worst_task");
	tally->histogram.counts = counts;
	read_histogram(reader, entry, &tally->histogram);
	if (!reader->failed)
		snapshot_add(reader->snapshot, &row);
}

void read_waiter(struct reader *reader, const json_t *entry)
{
	struct waiter waiter = {
		.key = read_key(reader, entry),
		.age = read_number(reader, entry, "age_ns", TALLY_MAX),
		.holder_state = read_text(reader, entry, "holder_state"),
	};

	if (!reader->failed)
		snapshot_add_waiter(reader->snapshot, &waiter);
}
