// SPDX-License-Identifier: GPL-2.0
#include "kernel/decode.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <linux/genetlink.h>

#include "kernel/attrs.h"
#include "model/lock_term.h"
#include "model/type.h"

struct label {
	uint32_t id;
	uint32_t kind;
	const struct frame *frame;	/* for a frame */
	const char *name;		/* for the rest; NULL if unknown */
};

static struct skipped *skipped_of(const struct decoder *decoder)
{
	return &decoder->capture->info.skipped;
}

static bool label_has_id(const void *item, const void *key)
{
	return ((const struct label *)item)->id == *(const uint32_t *)key;
}

static const struct label *find_label(const struct decoder *decoder, uint32_t id)
{
	return hash_find(&decoder->labels, hash_bytes(&id, sizeof(id)), label_has_id, &id);
}

/* A label of an unknown kind is kept, so that rows that refer to it are valid, but has no name. */
static bool is_known(const struct label *label)
{
	return label->kind <= LOCKMON_LABEL_CACHE;
}

static const char *label_name(const struct read_callbacks *callbacks, enum lockmon_label_kind kind,
			      const char *text, uint32_t offset, uint64_t address)
{
	if (kind == LOCKMON_LABEL_PERCPU || kind == LOCKMON_LABEL_STATIC)
		return callbacks->name_lock ?
		       callbacks->name_lock(callbacks->context, kind, address ?: offset) : NULL;
	if (!text || !*text)
		return NULL;
	if (kind == LOCKMON_LABEL_SLAB || kind == LOCKMON_LABEL_SLAB_MERGED)
		return intern_format("&%s+0x%x%s", intern(text), offset,
				     kind == LOCKMON_LABEL_SLAB ? "" : "?");
	if (kind == LOCKMON_LABEL_SYMBOL && offset)
		return intern_format("%s+0x%x", intern(text), offset);
	return intern(text);
}

static const char *decode_label(struct decoder *decoder, const struct nlattr *nest)
{
	struct label label = {}, *kept;
	const char *text, *module;
	uint64_t address = 0;
	uint32_t offset = 0;
	struct attrs attrs;

	attrs_of_nest(&attrs, nest);
	text = attrs_string(&attrs, LOCKMON_L_TEXT);
	module = attrs_string(&attrs, LOCKMON_L_MODULE);
	attrs_get(&attrs, LOCKMON_L_OFFSET, &offset);
	attrs_get(&attrs, LOCKMON_L_ADDRESS, &address);
	attrs_get(&attrs, LOCKMON_L_ID, &label.id);
	if (!attrs_get(&attrs, LOCKMON_L_KIND, &label.kind) || attrs.bad || !label.id ||
	    find_label(decoder, label.id))
		return MALFORMED("label");

	attrs_report(skipped_of(decoder), &attrs, LOCKMON_L_COUNT, "label field");
	if (!is_known(&label))
		skipped_add(skipped_of(decoder), "kind of label %u", label.kind);
	else if (label.kind == LOCKMON_LABEL_FRAME)
		label.frame = frame_intern(&(struct frame){
			.symbol = intern_known(text),
			.module = intern_known(module),
			.offset = offset,
			.address = address,
		});
	else
		label.name = label_name(decoder->callbacks, label.kind, text, offset, address);
	if (label.name && attrs.of[LOCKMON_L_INNER])
		label.name = intern_format("%s" INNER_LOCK_SUFFIX, label.name);
	kept = xcalloc(1, sizeof(*kept));
	*kept = label;
	hash_insert(&decoder->labels, hash_bytes(&label.id, sizeof(label.id)), kept);
	return NULL;
}

/* Like the getters of attrs.h, these mark @attrs as bad rather than return an error. */
static const char *get_name(const struct decoder *decoder, struct attrs *attrs, unsigned int type)
{
	const struct label *label;
	uint32_t id = 0;

	attrs_get(attrs, type, &id);
	if (!id)
		return NULL;
	label = find_label(decoder, id);
	if (label && !label->frame)
		return label->name;
	attrs->bad = true;
	return NULL;
}

static const struct stack *get_stack(const struct decoder *decoder, struct attrs *attrs,
				     unsigned int type, size_t limit)
{
	const struct frame *frames[STACK_MAX_DEPTH];
	size_t depth;
	const unsigned char *ids = attrs_array(attrs, type, sizeof(uint32_t), &depth);

	attrs->bad |= depth > STACK_MAX_DEPTH;
	for (size_t i = 0; i < depth && !attrs->bad; i++) {
		const struct label *label;
		uint32_t id;

		memcpy(&id, ids + i * sizeof(id), sizeof(id));
		label = find_label(decoder, id);
		if (label && label->frame)
			frames[i] = label->frame;
		else if (!id || (label && !is_known(label)))
			frames[i] = frame_unknown();
		else
			attrs->bad = true;
	}
	return depth && !attrs->bad ? stack_intern_captured(frames, depth, limit) : NULL;
}

static struct actor get_actor(const struct decoder *decoder, struct attrs *attrs, unsigned int type)
{
	struct lockmon_actor actor = {};

	attrs_get(attrs, type, &actor);
	if (actor.kind > LOCKMON_ACTOR_PROBABLE_TASK)
		skipped_add(skipped_of(decoder), "kind of task %u", actor.kind);
	return actor_from_protocol(&actor);
}

/* Returns @fallback for a value above @last, the highest that this release knows. */
static uint32_t get_enum(const struct decoder *decoder, struct attrs *attrs, unsigned int type,
			 const char *what, uint32_t last, uint32_t fallback)
{
	uint32_t value = attrs_u32(attrs, type);

	if (value <= last)
		return value;
	skipped_add(skipped_of(decoder), "%s %u", what, value);
	return fallback;
}

static const char *get_state(const struct decoder *decoder, struct attrs *attrs, unsigned int type)
{
	static const char *const names[LOCKMON_STATE_COUNT] = {
		[LOCKMON_STATE_RUNNING] = "running",
		[LOCKMON_STATE_RUNNABLE] = "runnable",
		[LOCKMON_STATE_THROTTLED] = "throttled",
		[LOCKMON_STATE_SLEEPING] = "sleeping",
		[LOCKMON_STATE_BLOCKED] = "blocked",
	};

	return intern_known(names[get_enum(decoder, attrs, type, "state", LOCKMON_STATE_COUNT - 1,
					   LOCKMON_STATE_UNKNOWN)]);
}

static void get_dim(const struct decoder *decoder, struct attrs *attrs, struct row_key *key,
		    enum dim dim)
{
	unsigned int type = lockmon_dim_attr(dim_table[dim].protocol);
	union dim_value *value = key_value(key, dim);

	if (!attrs->of[type])
		return;
	switch (dim_table[dim].kind) {
	case DIM_IS_NAME:
		value->name = dim == DIM_HOLDER_STATE ? get_state(decoder, attrs, type) :
							get_name(decoder, attrs, type);
		break;
	case DIM_IS_STACK:
		value->stack = get_stack(decoder, attrs, type,
					 dim == DIM_STACK ? decoder->capture->info.depth :
							    LOCKMON_HOLDER_DEPTH);
		break;
	case DIM_IS_ACTOR:
		value->actor = get_actor(decoder, attrs, type);
		break;
	case DIM_IS_ADDRESS:
		value->number = attrs_u64(attrs, type);
		break;
	default:
		value->number = attrs_u32(attrs, type);
	}
}

/* Fills in all of @row but its tally, and returns the id of its user stack's sample. */
static uint32_t get_key(const struct decoder *decoder, struct attrs *attrs, struct row *row)
{
	struct attrs dims = {};
	const char *workqueue;
	uint32_t sample;

	attrs_report(skipped_of(decoder), attrs, LOCKMON_R_COUNT, "row field");
	row->key.type = get_enum(decoder, attrs, LOCKMON_R_TYPE, "lock type",
				 LOCKMON_TYPE_COUNT - 1, LOCKMON_TYPE_COUNT);
	row->key.detail = get_enum(decoder, attrs, LOCKMON_R_DETAIL, "level of detail",
				   LOCKMON_DETAIL_TYPE, LOCKMON_DETAIL_TYPE);
	row->key.cache = get_name(decoder, attrs, LOCKMON_R_CACHE);
	row->place = get_enum(decoder, attrs, LOCKMON_R_PLACE, "kind of place",
			      LOCKMON_PLACE_PROCESS, LOCKMON_PLACE_UNKNOWN);
	row->place_id = attrs_u32(attrs, LOCKMON_R_PLACE_ID);

	if (attrs->of[LOCKMON_R_KEY])
		attrs_of_nest(&dims, attrs->of[LOCKMON_R_KEY]);
	attrs_report(skipped_of(decoder), &dims, lockmon_dim_attr(LOCKMON_DIM_ALL + 1),
		     "dimension");
	/* The module sends a sample, and the tool makes the user stack from it later. */
	for_each_dim(dim, ~BIT(DIM_USER_STACK)) {
		if (dim_table[dim].protocol)
			get_dim(decoder, &dims, &row->key, dim);
	}
	row->key.holder_stack = stack_before_waking(row->key.holder_stack);
	/* This is how ps names a kworker that is at work. */
	workqueue = attrs_string(attrs, LOCKMON_R_WORKQUEUE);
	if (workqueue && row->key.holder.name)
		row->key.holder.name = intern_format("%s+%s", row->key.holder.name, intern(workqueue));
	/* A blocked wait has no lock, and "unknown" would suggest one. */
	if (type_is_blocked(row->key.type))
		row->key.lock = intern(type_name(row->key.type));
	sample = attrs_u32(&dims, lockmon_dim_attr(LOCKMON_DIM_USER_STACK));
	attrs->bad |= dims.bad || !attrs->of[LOCKMON_R_TYPE];
	return sample;
}

static struct lockmon_times get_times(struct attrs *attrs, enum lockmon_row_attr type)
{
	struct lockmon_times times = {};

	attrs_get(attrs, type, &times);
	attrs->bad |= times.count > TALLY_MAX || times.total > TALLY_MAX;
	if (!times.count)
		return (struct lockmon_times){ .total = times.total };
	attrs->bad |= times.min > times.max || times.max > TALLY_MAX;
	return times;
}

/* @histogram->counts must have room for every bucket. The counts must add up to @count. */
static void get_histogram(struct attrs *attrs, struct histogram *histogram, uint64_t count)
{
	size_t words;
	const unsigned char *bytes = attrs_array(attrs, LOCKMON_R_HISTOGRAM, sizeof(uint64_t),
						 &words);
	uint64_t sum = 0;

	if (words) {
		memcpy(&histogram->mask, bytes, sizeof(uint64_t));
		if (--words != (size_t)__builtin_popcountll(histogram->mask)) {
			attrs->bad = true;
			return;
		}
		memcpy(histogram->counts, bytes + sizeof(uint64_t), words * sizeof(uint64_t));
	}
	for (size_t i = 0; i < words; i++)
		sum = capped_sum(sum, histogram->counts[i]);
	attrs->bad |= sum != count;
}

static const char *decode_row(const struct decoder *decoder, const struct nlattr *nest)
{
	uint64_t counts[LOCKMON_BUCKETS];
	struct row row = { .tally.histogram.counts = counts };
	struct lockmon_times *times = row.tally.finished;
	struct attrs attrs;
	uint32_t sample;

	attrs_of_nest(&attrs, nest);
	if (attrs.of[LOCKMON_R_IN_PROGRESS])
		times = row.tally.in_progress;
	sample = get_key(decoder, &attrs, &row);
	times[PART_WHOLE] = get_times(&attrs, LOCKMON_R_WAIT);
	times[PART_SPIN] = get_times(&attrs, LOCKMON_R_SPIN);
	times[PART_SLEEP] = get_times(&attrs, LOCKMON_R_SLEEP);
	row.tally.hold = get_times(&attrs, LOCKMON_R_HOLD);
	row.tally.sampled = attrs_u64(&attrs, LOCKMON_R_SAMPLED);
	row.tally.failed = attrs_u64(&attrs, LOCKMON_R_FAILED);
	if (times[PART_WHOLE].count) {
		row.tally.worst.began = capped_sum(decoder->epoch,
						   attrs_u64(&attrs, LOCKMON_R_BEGAN));
		row.tally.worst.task = get_actor(decoder, &attrs, LOCKMON_R_WORST);
	}
	get_histogram(&attrs, &row.tally.histogram, row.tally.finished[PART_WHOLE].count);
	if (attrs.bad || row.tally.failed > times[PART_WHOLE].count ||
	    row.tally.sampled > TALLY_MAX)
		return MALFORMED("row");
	if (row.key.type == LOCKMON_TYPE_COUNT)
		amount_add(&skipped_of(decoder)->waits, &row.tally);
	else if (decoder->callbacks->row)
		decoder->callbacks->row(decoder->callbacks->context, &row, sample);
	return NULL;
}

/* Says what a waiter's lock belongs to, or returns NULL. */
static const char *get_object(const struct decoder *decoder, struct attrs *attrs)
{
	struct actor process = get_actor(decoder, attrs, LOCKMON_R_LOCK_PROCESS);
	const char *device = attrs_string(attrs, LOCKMON_R_FROZEN), *mount = NULL;
	const struct read_callbacks *callbacks = decoder->callbacks;

	if (process.kind)
		return intern_format("process %" PRIu32 " (%s)", process.id, process.name);
	if (!device)
		return NULL;
	if (callbacks->name_mount)
		mount = callbacks->name_mount(callbacks->context, attrs_u32(attrs, LOCKMON_R_DEVICE));
	return mount ? intern_format("frozen file system %s (%s)", mount, intern(device)) :
		       intern_format("frozen file system on %s", intern(device));
}

static const char *decode_wait(const struct decoder *decoder, const struct nlattr *nest)
{
	uint64_t now = decoder->capture->info.now, began;
	const char *object;
	struct row row = {};
	struct attrs attrs;

	attrs_of_nest(&attrs, nest);
	get_key(decoder, &attrs, &row);
	object = get_object(decoder, &attrs);
	if (!attrs_get(&attrs, LOCKMON_R_BEGAN, &began) || attrs.bad)
		return MALFORMED("wait");
	if (row.key.type != LOCKMON_TYPE_COUNT && decoder->callbacks->waiter)
		decoder->callbacks->waiter(decoder->callbacks->context, &(struct waiter){
			.key = row.key,
			.age = now - MIN(began, now),
			.found = attrs.of[LOCKMON_R_FOUND],
			.object = object,
		});
	return NULL;
}

/* Decodes the holder or the culprit that is nested in @stall. */
static struct waiter get_party(const struct decoder *decoder, struct attrs *stall, unsigned int type)
{
	struct row row = { .key.type = LOCKMON_TYPE_UNKNOWN };
	const char *object = NULL;
	struct attrs attrs;

	if (stall->of[type]) {
		attrs_of_nest(&attrs, stall->of[type]);
		get_key(decoder, &attrs, &row);
		object = get_object(decoder, &attrs);
		stall->bad |= attrs.bad;
	}
	if (row.key.type == LOCKMON_TYPE_COUNT)
		row.key.type = LOCKMON_TYPE_UNKNOWN;
	return (struct waiter){ .key = row.key, .object = object };
}

static const char *decode_stall(const struct decoder *decoder, const struct nlattr *nest)
{
	struct lockmon_stall info;
	struct row row = {};
	struct row_key holder;
	struct stall stall;
	struct attrs attrs;

	attrs_of_nest(&attrs, nest);
	get_key(decoder, &attrs, &row);
	holder = get_party(decoder, &attrs, LOCKMON_R_HOLDER).key;
	row.key.holder = holder.holder;
	row.key.holder_cgroup = holder.holder_cgroup;
	row.key.holder_state = holder.holder_state;
	row.key.holder_stack = holder.holder_stack;
	if (!attrs_get(&attrs, LOCKMON_R_STALL, &info) || info.until < info.began ||
	    (info.until | info.updated | info.total | info.longest) > TALLY_MAX)
		return MALFORMED("stall");
	stall = (struct stall){
		.capture_id = decoder->capture->info.id,
		.id = info.id,
		.updated = info.updated,
		.began = capped_sum(decoder->epoch, info.began),
		.duration = info.until - info.began,
		.total = info.total,
		.waiters = MAX(info.waiters, 1),
		.ongoing = info.flags & LOCKMON_STALL_ONGOING,
		.deadlock = info.flags & LOCKMON_STALL_DEADLOCK,
		.longest = { row.key, info.longest, .object = get_object(decoder, &attrs) },
		.culprit = get_party(decoder, &attrs, LOCKMON_R_CULPRIT),
	};
	if (attrs.bad)
		return MALFORMED("stall");
	if (row.key.type != LOCKMON_TYPE_COUNT && decoder->callbacks->stall)
		decoder->callbacks->stall(decoder->callbacks->context, &stall);
	return NULL;
}

static const char *decode_sample(const struct decoder *decoder, const struct nlattr *nest)
{
	struct lockmon_sample sample;
	const unsigned char *bytes;
	struct attrs attrs;
	size_t size;

	attrs_of_nest(&attrs, nest);
	bytes = attrs_array(&attrs, LOCKMON_S_STACK, 1, &size);
	if (!attrs_get(&attrs, LOCKMON_S_INFO, &sample) || attrs.bad || !sample.id ||
	    size > LOCKMON_SAMPLE_BYTES)
		return MALFORMED("sample");
	attrs_report(skipped_of(decoder), &attrs, LOCKMON_S_COUNT, "sample field");
	if (decoder->callbacks->sample)
		decoder->callbacks->sample(decoder->callbacks->context, &sample, bytes, size);
	return NULL;
}

const char *decode_record(struct decoder *decoder, const struct nlmsghdr *message)
{
	struct attrs attrs;

	if (!decoder->begun) {
		decoder->begun = true;
		return decode_capture(decoder->capture, message);
	}
	attrs_of_message(&attrs, message, GENL_HDRLEN);
	if (attrs.bad || attrs.of[LOCKMON_A_CAPTURE])
		return MALFORMED("record");
	attrs_report(skipped_of(decoder), &attrs, LOCKMON_A_COUNT, "record");
	if (attrs.of[LOCKMON_A_LABEL])
		return decode_label(decoder, attrs.of[LOCKMON_A_LABEL]);
	if (attrs.of[LOCKMON_A_ROW])
		return decode_row(decoder, attrs.of[LOCKMON_A_ROW]);
	if (attrs.of[LOCKMON_A_WAIT])
		return decode_wait(decoder, attrs.of[LOCKMON_A_WAIT]);
	if (attrs.of[LOCKMON_A_STALL])
		return decode_stall(decoder, attrs.of[LOCKMON_A_STALL]);
	if (attrs.of[LOCKMON_A_SAMPLE])
		return decode_sample(decoder, attrs.of[LOCKMON_A_SAMPLE]);
	return NULL;
}

void decoder_release(struct decoder *decoder)
{
	for (size_t i = 0; i < decoder->labels.size; i++)
		free(decoder->labels.slots[i].item);
	hash_release(&decoder->labels);
}
