// SPDX-License-Identifier: GPL-2.0
#include "model/type.h"
#include "snapshot/entry.h"
#include "snapshot/file.h"
#include "util/error.h"

static void refuse(struct snapshot_reader *reader, const char *key, const char *wanted)
{
	if (!reader->failed)
		fail("'%s' must be %s", key, wanted);
	reader->failed = true;
}

static uint64_t as_number(struct snapshot_reader *reader, struct json_slice value, const char *key,
			  uint64_t max)
{
	uint64_t number;

	if (slice_number(value, &number) && number <= max)
		return number;
	refuse(reader, key, "a whole number within its range");
	return 0;
}

static const char *as_text(struct snapshot_reader *reader, struct json_slice value, const char *key)
{
	const char *text = slice_text(value);

	if (!text)
		refuse(reader, key, "a string, within the limit of 1 MiB");
	return text;
}

/* A word that is not in @words may come from a later release, so it is skipped, not an error. */
static uint32_t as_word(struct snapshot_reader *reader, struct json_slice value, const char *key,
			const char *const *words, size_t count, uint32_t fallback)
{
	struct json_slice word = slice_content(value);

	for (uint32_t i = 0; i < count; i++) {
		if (slice_is(word, words[i]))
			return i;
	}
	if (as_text(reader, value, key))
		skipped_add(reader->skipped, "%s '%s'", key, slice_text(value));
	return fallback;
}

static size_t as_array(struct snapshot_reader *reader, struct json_slice value, const char *key,
		       struct json_slice *elements, size_t room)
{
	struct splitter splitter;
	struct json_slice element;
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

/* Returns false if @value is absent, or does not have exactly @count elements. */
static bool as_tuple(struct snapshot_reader *reader, struct json_slice value, const char *key,
		     struct json_slice *elements, size_t count)
{
	if (value.start && as_array(reader, value, key, elements, count) != count)
		refuse(reader, key, "an array of the right length");
	return value.start && !reader->failed;
}

static void as_object(struct snapshot_reader *reader, struct json_slice value, const char *key,
		      struct json_members *object)
{
	object->count = 0;
	object->used = 0;
	if (value.start && !reader->failed && !split_object(object, value))
		refuse(reader, key, "an object, within the limit of 64 keys");
}

uint64_t read_number(struct snapshot_reader *reader, struct json_members *object, const char *key,
		     uint64_t max)
{
	struct json_slice value = member_get(object, key);

	return value.start ? as_number(reader, value, key, max) : 0;
}

const char *read_text(struct snapshot_reader *reader, struct json_members *object, const char *key)
{
	struct json_slice value = member_get(object, key);

	return value.start ? as_text(reader, value, key) : NULL;
}

bool read_flag(struct snapshot_reader *reader, struct json_members *object, const char *key)
{
	struct json_slice value = member_get(object, key);

	if (value.start && !slice_is(value, "true") && !slice_is(value, "false"))
		refuse(reader, key, "true or false");
	return slice_is(value, "true");
}

uint64_t read_timestamp(struct snapshot_reader *reader, struct json_members *object,
			const char *key)
{
	return read_number(reader, object, key, TALLY_MAX / NSEC_PER_USEC) * NSEC_PER_USEC;
}

size_t read_array(struct snapshot_reader *reader, struct json_members *object, const char *key,
		  struct json_slice *elements, size_t room)
{
	return as_array(reader, member_get(object, key), key, elements, room);
}

void read_object(struct snapshot_reader *reader, struct json_members *object, const char *key,
		 struct json_members *member)
{
	as_object(reader, member_get(object, key), key, member);
}

enum lockmon_type read_type(struct snapshot_reader *reader, struct json_slice name)
{
	struct json_slice word = slice_content(name);

	for (unsigned int type = 0; type < LOCKMON_TYPE_COUNT; type++) {
		if (slice_is(word, type_name(type)))
			return type;
	}
	if (as_text(reader, name, "type"))
		skipped_add(reader->skipped, "lock type '%s'", slice_text(name));
	return LOCKMON_TYPE_COUNT;
}

uint32_t read_word(struct snapshot_reader *reader, struct json_members *object, const char *key,
		   const char *const *words, size_t count, uint32_t fallback)
{
	struct json_slice value = member_get(object, key);

	return value.start ? as_word(reader, value, key, words, count, fallback) : 0;
}

void skip_unread(struct snapshot_reader *reader, struct json_members *object, const char *what)
{
	struct json_slice key;
	size_t at = 0;

	while ((key = member_next_unused(object, &at)).start)
		skipped_add(reader->skipped, "%s '%s'", what,
			    intern_sanitized(key.start, (size_t)(key.end - key.start)));
}

uint64_t read_hex(struct snapshot_reader *reader, struct json_members *object, const char *key)
{
	struct json_slice value = member_get(object, key);
	uint64_t number = 0;

	if (value.start && !slice_hex(value, &number))
		refuse(reader, key, "a hexadecimal string, such as \"0x1f\"");
	return number;
}

void read_frame(struct snapshot_reader *reader, struct json_slice text)
{
	struct json_members entry;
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
	skip_unread(reader, &entry, "frame field");
	reader->frames = grow(reader->frames, reader->frame_count, sizeof(const struct frame *));
	reader->frames[reader->frame_count++] = frame_intern(&frame);
}

void read_truncated(struct snapshot_reader *reader, struct json_slice text)
{
	struct id_list *list = &reader->truncated;
	uint32_t stack = (uint32_t)as_number(reader, text, "stack", UINT32_MAX);

	if (list->count && stack <= list->items[list->count - 1])
		refuse(reader, "stack", "higher than the one before it");
	else
		id_list_add(list, stack);
}

void read_stack(struct snapshot_reader *reader, struct json_slice text)
{
	const struct frame *frames[STACK_MAX_DEPTH];
	struct json_slice numbers[STACK_MAX_DEPTH];
	size_t depth = as_array(reader, text, "stack", numbers, STACK_MAX_DEPTH);
	const struct stack *stack;

	for (size_t i = 0; i < depth; i++) {
		uint64_t frame;

		if (!slice_number(numbers[i], &frame) || frame >= reader->frame_count) {
			refuse(reader, "frame", "the number of one of the file's frames");
			return;
		}
		frames[i] = reader->frames[frame];
	}
	if (reader->guess_truncated)
		stack = stack_intern_captured(frames, depth, LOCKMON_DEFAULT_DEPTH);
	else
		stack = stack_intern_marked(frames, depth,
					    id_list_has(&reader->truncated, reader->stack_count));
	reader->stacks = grow(reader->stacks, reader->stack_count, sizeof(const struct stack *));
	reader->stacks[reader->stack_count++] = stack;
}

static const struct stack *read_stack_number(struct snapshot_reader *reader,
					     struct json_members *entry, enum dim dim)
{
	struct json_slice value = member_get(entry, dim_table[dim].key);
	uint64_t stack;

	if (!value.start || !reader->with_stacks)
		return NULL;
	if (slice_number(value, &stack) && stack < reader->stack_count)
		return reader->stacks[stack];
	refuse(reader, dim_table[dim].key, "the number of one of the file's stacks");
	return NULL;
}

static struct actor read_actor(struct snapshot_reader *reader, struct json_members *entry,
			       const char *key)
{
	struct json_slice value = member_get(entry, key), task[2];

	if (value.start && *value.start == '"')
		return actor_from_protocol(&(struct lockmon_actor){
			.kind = as_word(reader, value, key, actor_words, ARRAY_SIZE(actor_words),
					LOCKMON_ACTOR_UNKNOWN),
		});
	if (!as_tuple(reader, value, key, task, ARRAY_SIZE(task)))
		return (struct actor){};
	return (struct actor){
		.name = as_text(reader, task[0], key),
		.id = (uint32_t)as_number(reader, task[1], key, UINT32_MAX),
		.kind = LOCKMON_ACTOR_TASK,
	};
}

static void read_dim(struct snapshot_reader *reader, struct json_members *entry, enum dim dim,
		     union dim_value *value)
{
	const char *key = dim_table[dim].key;

	switch (dim_table[dim].kind) {
	case DIM_IS_NAME:
		value->name = read_text(reader, entry, key);
		break;
	case DIM_IS_STACK:
		value->stack = read_stack_number(reader, entry, dim);
		break;
	case DIM_IS_ACTOR:
		value->actor = read_actor(reader, entry, key);
		break;
	case DIM_IS_NUMBER:
		value->number = read_number(reader, entry, key, UINT32_MAX);
		break;
	case DIM_IS_ADDRESS:
		value->number = read_hex(reader, entry, key);
		break;
	default:
		break;
	}
}

static struct row_key read_key(struct snapshot_reader *reader, struct json_members *entry)
{
	struct row_key key = {
		.type = read_type(reader, member_get(entry, "type")),
		.detail = read_word(reader, entry, "detail", detail_words, ARRAY_SIZE(detail_words),
				    LOCKMON_DETAIL_TYPE),
		.cache = read_text(reader, entry, "cache"),
	};

	for_each_dim(dim, ~BIT(DIM_TYPE))
		read_dim(reader, entry, dim, key_value(&key, dim));
	key.holder.probable = read_flag(reader, entry, "holder_probable");
	return key;
}

static struct lockmon_times read_times(struct snapshot_reader *reader, struct json_members *entry,
				       const char *key)
{
	struct lockmon_times times = {};
	struct json_slice figures[4];

	if (!as_tuple(reader, member_get(entry, key), key, figures, ARRAY_SIZE(figures)))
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
static void read_histogram(struct snapshot_reader *reader, struct json_members *entry,
			   struct histogram *histogram)
{
	struct json_slice pairs[2 * LOCKMON_BUCKETS];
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

static void read_carried(struct snapshot_reader *reader, struct json_members *entry,
			 struct tally *tally)
{
	struct json_slice counts[PART_COUNT];

	if (!as_tuple(reader, member_get(entry, "carried"), "carried", counts, PART_COUNT))
		return;
	for (int part = 0; part < PART_COUNT; part++)
		tally->carried[part] = as_number(reader, counts[part], "carried",
						 capped_sum(tally->finished[part].count,
							    tally->in_progress[part].count));
}

void read_row(struct snapshot_reader *reader, struct json_slice text)
{
	uint64_t counts[LOCKMON_BUCKETS];
	struct row row = { .tally.histogram.counts = counts };
	struct tally *tally = &row.tally;
	struct json_slice place[2];
	struct json_members entry;

	as_object(reader, text, "row", &entry);
	row.key = read_key(reader, &entry);
	if (as_tuple(reader, member_get(&entry, "place"), "place", place, ARRAY_SIZE(place))) {
		row.place = as_word(reader, place[0], "place", place_words, ARRAY_SIZE(place_words),
				    LOCKMON_PLACE_UNKNOWN);
		row.place_id = (uint32_t)as_number(reader, place[1], "place", UINT32_MAX);
	}
	for (int part = 0; part < PART_COUNT; part++) {
		tally->finished[part] = read_times(reader, &entry, finished_keys[part]);
		tally->in_progress[part] = read_times(reader, &entry, in_progress_keys[part]);
	}
	read_carried(reader, &entry, tally);
	tally->sampled = read_number(reader, &entry, "sampled_ns", TALLY_MAX);
	tally->hold = read_times(reader, &entry, "hold");
	tally->failed = read_number(reader, &entry, "failed", TALLY_MAX);
	tally->worst.began = read_timestamp(reader, &entry, "worst_us");
	tally->worst.task = read_actor(reader, &entry, "worst_task");
	read_histogram(reader, &entry, &tally->histogram);
	skip_unread(reader, &entry, "row field");
	if (row.key.type == LOCKMON_TYPE_COUNT)
		amount_add(&reader->skipped->waits, tally);
	else if (!reader->failed)
		snapshot_add(reader->snapshot, &row);
}

static struct waiter as_waiter(struct snapshot_reader *reader, struct json_slice text,
			       const char *key)
{
	struct json_members entry;
	struct waiter waiter;

	as_object(reader, text, key, &entry);
	waiter = (struct waiter){
		.key = read_key(reader, &entry),
		.age = read_number(reader, &entry, "age_ns", TALLY_MAX),
		.found = read_flag(reader, &entry, "found"),
		.object = read_text(reader, &entry, "object"),
	};
	skip_unread(reader, &entry, "waiter field");
	return waiter;
}

void read_waiter(struct snapshot_reader *reader, struct json_slice text)
{
	struct waiter waiter = as_waiter(reader, text, "waiter");

	if (!reader->failed && waiter.key.type != LOCKMON_TYPE_COUNT)
		snapshot_add_waiter(reader->snapshot, &waiter);
}

void read_stall(struct snapshot_reader *reader, struct json_slice text)
{
	struct json_members entry;
	struct stall stall;

	as_object(reader, text, "stall", &entry);
	stall = (struct stall){
		.capture_id = read_hex(reader, &entry, "capture_id"),
		.id = read_hex(reader, &entry, "id"),
		.updated = read_hex(reader, &entry, "updated"),
		.began = read_timestamp(reader, &entry, "started_us"),
		.duration = read_number(reader, &entry, "duration_ns", TALLY_MAX),
		.total = read_number(reader, &entry, "total_ns", TALLY_MAX),
		.waiters = read_number(reader, &entry, "waiters", TALLY_MAX),
		.ongoing = read_flag(reader, &entry, "ongoing"),
		.deadlock = read_flag(reader, &entry, "deadlock"),
		.longest = as_waiter(reader, member_get(&entry, "longest"), "longest"),
		.culprit.key.type = LOCKMON_TYPE_UNKNOWN,
	};
	if (member_get(&entry, "culprit").start)
		stall.culprit = as_waiter(reader, member_get(&entry, "culprit"), "culprit");
	if (stall.culprit.key.type == LOCKMON_TYPE_COUNT)
		stall.culprit.key.type = LOCKMON_TYPE_UNKNOWN;
	skip_unread(reader, &entry, "stall field");
	if (!reader->failed && stall.longest.key.type != LOCKMON_TYPE_COUNT)
		snapshot_add_stall(reader->snapshot, &stall);
}
