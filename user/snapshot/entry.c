// SPDX-License-Identifier: GPL-2.0
#include "model/type.h"
#include "snapshot/entry.h"
#include "snapshot/file.h"
#include "util/error.h"

static void refuse(struct reader *reader, const char *key, const char *wanted)
{
	if (!reader->failed)
		fail("'%s' must be %s", key, wanted);
	reader->failed = true;
}

static uint64_t as_number(struct reader *reader, struct piece value, const char *key, uint64_t max)
{
	uint64_t number;

	if (piece_number(value, &number) && number <= max)
		return number;
	refuse(reader, key, "a whole number within its range");
	return 0;
}

static const char *as_text(struct reader *reader, struct piece value, const char *key)
{
	const char *text = piece_text(value);

	if (!text)
		refuse(reader, key, "a string, within the limit of 1 MiB");
	return text;
}

static uint32_t as_word(struct reader *reader, struct piece value, const char *key,
			const char *const *words, size_t count)
{
	struct piece word = piece_content(value);

	for (uint32_t i = 0; i < count; i++) {
		if (piece_is(word, words[i]))
			return i;
	}
	refuse(reader, key, "one of the format's words for it");
	return 0;
}

static size_t as_array(struct reader *reader, struct piece value, const char *key,
		       struct piece *elements, size_t room)
{
	struct splitter splitter;
	struct piece element;
	bool fits;

	if (!value.start || reader->failed)
		return 0;
	fits = split_array(&splitter, value);
	while (fits && split_next(&splitter, &element)) {
		fits = splitter.taken <= room;
		if (fits)
			elements[splitter.taken - 1] = element;
	}
	if (fits)
		return splitter.taken;
	refuse(reader, key, "an array, within its limit of length");
	return 0;
}

/* False if @value is absent, or has not just @count elements. */
static bool as_tuple(struct reader *reader, struct piece value, const char *key,
		     struct piece *elements, size_t count)
{
	if (value.start && as_array(reader, value, key, elements, count) != count)
		refuse(reader, key, "an array of the right length");
	return value.start && !reader->failed;
}

static void as_object(struct reader *reader, struct piece value, const char *key,
		      struct object *object)
{
	object->count = 0;
	if (value.start && !reader->failed && !split_object(object, value))
		refuse(reader, key, "an object, within the limit of 64 keys");
}

uint64_t read_number(struct reader *reader, const struct object *object, const char *key,
		     uint64_t max)
{
	struct piece value = object_get(object, key);

	return value.start ? as_number(reader, value, key, max) : 0;
}

const char *read_text(struct reader *reader, const struct object *object, const char *key)
{
	struct piece value = object_get(object, key);

	return value.start ? as_text(reader, value, key) : NULL;
}

bool read_flag(struct reader *reader, const struct object *object, const char *key)
{
	struct piece value = object_get(object, key);

	if (value.start && !piece_is(value, "true") && !piece_is(value, "false"))
		refuse(reader, key, "true or false");
	return piece_is(value, "true");
}

uint64_t read_moment(struct reader *reader, const struct object *object, const char *key)
{
	return read_number(reader, object, key, TALLY_MAX / NSEC_PER_USEC) * NSEC_PER_USEC;
}

size_t read_array(struct reader *reader, const struct object *object, const char *key,
		  struct piece *elements, size_t room)
{
	return as_array(reader, object_get(object, key), key, elements, room);
}

void read_object(struct reader *reader, const struct object *object, const char *key,
		 struct object *member)
{
	as_object(reader, object_get(object, key), key, member);
}

enum lockmon_type read_type(struct reader *reader, struct piece name)
{
	struct piece word = piece_content(name);

	for (unsigned int type = 0; type < LOCKMON_TYPE_COUNT; type++) {
		if (piece_is(word, type_name(type)))
			return type;
	}
	refuse(reader, "type", "a lock type, spelled as lockmon prints it");
	return LOCKMON_TYPE_UNKNOWN;
}

static uint64_t read_hex(struct reader *reader, const struct object *object, const char *key)
{
	struct piece value = object_get(object, key);
	uint64_t number = 0;

	if (value.start && !piece_hex(value, &number))
		refuse(reader, key, "a hexadecimal string, such as \"0x1f\"");
	return number;
}

void read_frame(struct reader *reader, struct piece text)
{
	struct object entry;
	struct frame frame;

	as_object(reader, text, "frame", &entry);
	frame = (struct frame){
		.symbol = read_text(reader, &entry, "symbol"),
		.module = read_text(reader, &entry, "module"),
		.file = read_text(reader, &entry, "file"),
		.offset = read_hex(reader, &entry, "offset"),
		.address = read_hex(reader, &entry, "address"),
		.line = (uint32_t)read_number(reader, &entry, "line", UINT32_MAX),
		.user = read_flag(reader, &entry, "user"),
		.inlined = read_flag(reader, &entry, "inlined"),
	};
	reader->frames = grow(reader->frames, reader->frame_count, sizeof(const struct frame *));
	reader->frames[reader->frame_count++] = frame_intern(&frame);
}

void read_stack(struct reader *reader, struct piece text)
{
	const struct frame *frames[STACK_MAX_DEPTH];
	struct piece numbers[STACK_MAX_DEPTH];
	size_t depth = as_array(reader, text, "stack", numbers, STACK_MAX_DEPTH);

	for (size_t i = 0; i < depth; i++) {
		uint64_t frame;

		if (!piece_number(numbers[i], &frame) || frame >= reader->frame_count) {
			refuse(reader, "frame", "the number of one of the file's frames");
			return;
		}
		frames[i] = reader->frames[frame];
	}
	reader->stacks = grow(reader->stacks, reader->stack_count, sizeof(const struct stack *));
	reader->stacks[reader->stack_count++] = depth ? stack_intern(frames, depth) : stack_empty();
}

static const struct stack *read_stack_number(struct reader *reader, const struct object *entry,
					     enum dim dim)
{
	struct piece value = object_get(entry, dim_table[dim].key);
	uint64_t stack;

	if (!value.start || !reader->with_stacks)
		return NULL;
	if (piece_number(value, &stack) && stack < reader->stack_count)
		return reader->stacks[stack];
	refuse(reader, dim_table[dim].key, "the number of one of the file's stacks");
	return NULL;
}

static struct actor read_actor(struct reader *reader, const struct object *entry, const char *key)
{
	struct piece value = object_get(entry, key), task[2];

	if (value.start && *value.start == '"')
		return actor_from_protocol(&(struct lockmon_actor){
			.kind = as_word(reader, value, key, actor_words, ARRAY_SIZE(actor_words)),
		});
	if (!as_tuple(reader, value, key, task, ARRAY_SIZE(task)))
		return (struct actor){};
	return (struct actor){
		.name = as_text(reader, task[0], key),
		.id = (uint32_t)as_number(reader, task[1], key, UINT32_MAX),
		.kind = LOCKMON_ACTOR_TASK,
	};
}

static struct row_key read_key(struct reader *reader, const struct object *entry)
{
	struct piece detail = object_get(entry, "detail");

	return (struct row_key){
		.type = read_type(reader, object_get(entry, "type")),
		.detail = detail.start ? as_word(reader, detail, "detail", detail_words,
						 ARRAY_SIZE(detail_words)) : LOCKMON_DETAIL_FULL,
		.lock = read_text(reader, entry, "lock"),
		.address = read_hex(reader, entry, "address"),
		.cgroup = read_text(reader, entry, "cgroup"),
		.cpu = read_number(reader, entry, "cpu", UINT32_MAX - 1),
		.task = read_actor(reader, entry, "task"),
		.process = read_actor(reader, entry, "process"),
		.holder = read_actor(reader, entry, "holder"),
		.stack = read_stack_number(reader, entry, DIM_STACK),
		.holder_stack = read_stack_number(reader, entry, DIM_HOLDER_STACK),
		.user_stack = read_stack_number(reader, entry, DIM_USER_STACK),
	};
}

static struct lockmon_times read_times(struct reader *reader, const struct object *entry,
				       const char *key)
{
	struct lockmon_times times = {};
	struct piece figures[4];

	if (!as_tuple(reader, object_get(entry, key), key, figures, ARRAY_SIZE(figures)))
		return times;
	times.count = as_number(reader, figures[0], key, TALLY_MAX);
	times.total = as_number(reader, figures[1], key, TALLY_MAX);
	times.min = as_number(reader, figures[2], key, TALLY_MAX);
	times.max = as_number(reader, figures[3], key, TALLY_MAX);
	if (times.count && times.min > times.max)
		refuse(reader, key, "[count, total, min, max], with min no more than max");
	return times;
}

/* @histogram has room for every bucket. */
static void read_histogram(struct reader *reader, const struct object *entry,
			   struct histogram *histogram)
{
	struct piece pairs[2 * LOCKMON_BUCKETS];
	size_t count = read_array(reader, entry, "histogram", pairs, ARRAY_SIZE(pairs));

	for (size_t i = 0; i < count; i += 2) {
		uint64_t bucket = as_number(reader, pairs[i], "histogram", LOCKMON_BUCKETS - 1);

		if (i + 1 == count || histogram->mask >> bucket) {
			refuse(reader, "histogram", "pairs of a bucket and its count, in order");
			return;
		}
		histogram->mask |= UINT64_C(1) << bucket;
		histogram->counts[i / 2] = as_number(reader, pairs[i + 1], "histogram", TALLY_MAX);
	}
}

void read_row(struct reader *reader, struct piece text)
{
	uint64_t counts[LOCKMON_BUCKETS];
	struct row row = { .tally.histogram.counts = counts };
	struct tally *tally = &row.tally;
	struct piece place[2];
	struct object entry;

	as_object(reader, text, "row", &entry);
	row.key = read_key(reader, &entry);
	if (as_tuple(reader, object_get(&entry, "place"), "place", place, ARRAY_SIZE(place))) {
		row.place = as_word(reader, place[0], "place", place_words, ARRAY_SIZE(place_words));
		row.place_id = (uint32_t)as_number(reader, place[1], "place", UINT32_MAX);
	}
	for (int part = 0; part < PART_COUNT; part++) {
		tally->finished[part] = read_times(reader, &entry, finished_keys[part]);
		tally->unfinished[part] = read_times(reader, &entry, unfinished_keys[part]);
	}
	tally->hold = read_times(reader, &entry, "hold");
	tally->failed = read_number(reader, &entry, "failed", TALLY_MAX);
	tally->worst.began = read_moment(reader, &entry, "worst_us");
	tally->worst.task = read_actor(reader, &entry, "worst_task");
	read_histogram(reader, &entry, &tally->histogram);
	if (!reader->failed)
		snapshot_add(reader->snapshot, &row);
}

void read_waiter(struct reader *reader, struct piece text)
{
	struct waiter waiter;
	struct object entry;

	as_object(reader, text, "waiter", &entry);
	waiter = (struct waiter){
		.key = read_key(reader, &entry),
		.age = read_number(reader, &entry, "age_ns", TALLY_MAX),
		.holder_state = read_text(reader, &entry, "holder_state"),
	};
	if (!reader->failed)
		snapshot_add_waiter(reader->snapshot, &waiter);
}
