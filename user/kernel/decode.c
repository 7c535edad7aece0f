// SPDX-License-Identifier: GPL-2.0
#include "kernel/decode.h"

#include <stdlib.h>
#include <string.h>

#include <linux/genetlink.h>

#include "kernel/attrs.h"

#define MALFORMED(what) "the module sent a malformed " what

struct label {
	uint32_t id;
	uint32_t kind;
	const struct frame *frame;	/* for a frame */
	const char *name;		/* for the rest; NULL if unknown */
};

static const uint32_t protocol_dims[DIM_COUNT] = {
	[DIM_LOCK]		= LOCKMON_DIM_LOCK,
	[DIM_ADDRESS]		= LOCKMON_DIM_ADDRESS,
	[DIM_CALLER]		= LOCKMON_DIM_STACK,
	[DIM_STACK]		= LOCKMON_DIM_STACK,
	[DIM_TASK]		= LOCKMON_DIM_TASK,
	[DIM_PROCESS]		= LOCKMON_DIM_PROCESS,
	[DIM_CGROUP]		= LOCKMON_DIM_CGROUP,
	[DIM_CPU]		= LOCKMON_DIM_CPU,
	[DIM_HOLDER]		= LOCKMON_DIM_HOLDER,
	[DIM_HOLDER_STACK]	= LOCKMON_DIM_HOLDER_STACK,
	[DIM_USER_STACK]	= LOCKMON_DIM_USER_STACK,
};

uint32_t dims_to_protocol(uint32_t dims)
{
	uint32_t bits = 0;

	for (unsigned int dim = 0; dim < DIM_COUNT; dim++)
		if (dims & BIT(dim))
			bits |= protocol_dims[dim];
	return bits;
}

uint32_t dims_from_protocol(uint32_t bits)
{
	uint32_t dims = BIT(DIM_TYPE);

	for (unsigned int dim = 0; dim < DIM_COUNT; dim++)
		if (bits & protocol_dims[dim])
			dims |= BIT(dim);
	return dims;
}

static bool label_has_id(const void *item, const void *key)
{
	return ((const struct label *)item)->id == *(const uint32_t *)key;
}

static const struct label *find_label(const struct decoder *decoder, uint32_t id)
{
	return hash_find(&decoder->labels, hash_bytes(&id, sizeof(id)), label_has_id, &id);
}

static const char *label_name(const struct record_sink *sink, enum lockmon_label_kind kind,
			      const char *text, uint32_t offset, uint64_t address)
{
	if (kind == LOCKMON_LABEL_PERCPU || kind == LOCKMON_LABEL_STATIC)
		return sink->name_lock ? sink->name_lock(sink->context, kind, address ?: offset) : NULL;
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
	    label.kind > LOCKMON_LABEL_STATIC || find_label(decoder, label.id))
		return MALFORMED("label");

	if (label.kind == LOCKMON_LABEL_FRAME)
		label.frame = frame_intern(&(struct frame){
			.symbol = intern_known(text),
			.module = intern_known(module),
			.offset = offset,
			.address = address,
		});
	else
		label.name = label_name(decoder->sink, label.kind, text, offset, address);
	kept = xcalloc(1, sizeof(*kept));
	*kept = label;
	hash_insert(&decoder->labels, hash_bytes(&label.id, sizeof(label.id)), kept);
	return NULL;
}

/* Like the getters, these mark @attrs as bad rather than return an error. */
static const char *get_name(const struct decoder *decoder, struct attrs *attrs, uint32_t id,
			    bool of_cgroup)
{
	const struct label *label;

	if (!id)
		return NULL;
	label = find_label(decoder, id);
	if (label && !label->frame && of_cgroup == (label->kind == LOCKMON_LABEL_CGROUP))
		return label->name;
	attrs->bad = true;
	return NULL;
}

static const struct stack *get_stack(const struct decoder *decoder, struct attrs *attrs,
				     enum lockmon_row_attr type)
{
	const struct frame *frames[LOCKMON_MAX_DEPTH];
	size_t depth;
	const unsigned char *ids = attrs_array(attrs, type, sizeof(uint32_t), &depth);

	attrs->bad |= depth > LOCKMON_MAX_DEPTH;
	for (size_t i = 0; i < depth && !attrs->bad; i++) {
		const struct label *label;
		uint32_t id;

		memcpy(&id, ids + i * sizeof(id), sizeof(id));
		label = find_label(decoder, id);
		if (label && label->frame)
			frames[i] = label->frame;
		else if (!id)
			frames[i] = frame_unknown();
		else
			attrs->bad = true;
	}
	return depth && !attrs->bad ? stack_intern(frames, depth) : NULL;
}

static struct actor get_actor(struct attrs *attrs, const struct lockmon_actor *actor)
{
	if (actor->kind <= LOCKMON_ACTOR_READERS)
		return actor_from_protocol(actor);
	attrs->bad = true;
	return (struct actor){};
}

/* Fills in all of @row but its tally, and returns the id of its sample. */
static uint32_t get_key(const struct decoder *decoder, struct attrs *attrs, struct row *row)
{
	struct lockmon_key key;

	if (!attrs_get(attrs, LOCKMON_R_KEY, &key) || key.type >= LOCKMON_TYPE_COUNT ||
	    key.detail > LOCKMON_DETAIL_TYPE || key.place > LOCKMON_PLACE_PROCESS) {
		attrs->bad = true;
		return 0;
	}
	row->key = (struct row_key){
		.lock = get_name(decoder, attrs, key.lock, false),
		.cgroup = get_name(decoder, attrs, key.cgroup, true),
		.stack = get_stack(decoder, attrs, LOCKMON_R_STACK),
		.holder_stack = get_stack(decoder, attrs, LOCKMON_R_HOLDER_STACK),
		.task = get_actor(attrs, &key.task),
		.process = get_actor(attrs, &key.process),
		.holder = get_actor(attrs, &key.holder),
		.address = key.address,
		.cpu = key.cpu,
		.type = key.type,
		.detail = key.detail,
	};
	row->place = key.place;
	row->place_id = key.place_id;
	return key.sample;
}

static struct lockmon_times get_times(struct attrs *attrs, const struct lockmon_times *times)
{
	attrs->bad |= times->count > TALLY_MAX || times->total > TALLY_MAX;
	if (!times->count)
		return (struct lockmon_times){ .total = times->total };
	attrs->bad |= times->min > times->max || times->max > TALLY_MAX;
	return *times;
}

/* The counts go in @histogram's own array, and must add up to @count. */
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
	struct lockmon_tally tally;
	struct attrs attrs;
	uint32_t sample;

	attrs_of_nest(&attrs, nest);
	if (!attrs_get(&attrs, LOCKMON_R_TALLY, &tally) || tally.failed > tally.wait.count)
		return MALFORMED("row");
	if (attrs.of[LOCKMON_R_UNFINISHED])
		times = row.tally.unfinished;
	sample = get_key(decoder, &attrs, &row);
	times[PART_WHOLE] = get_times(&attrs, &tally.wait);
	times[PART_SPIN] = get_times(&attrs, &tally.spin);
	times[PART_SLEEP] = get_times(&attrs, &tally.sleep);
	row.tally.hold = get_times(&attrs, &tally.hold);
	row.tally.failed = tally.failed;
	if (tally.wait.count) {
		row.tally.worst.began = capped_sum(decoder->epoch, tally.worst_began);
		row.tally.worst.task = get_actor(&attrs, &tally.worst);
	}
	get_histogram(&attrs, &row.tally.histogram, row.tally.finished[PART_WHOLE].count);
	if (attrs.bad)
		return MALFORMED("row");
	if (decoder->sink->row)
		decoder->sink->row(decoder->sink->context, &row, sample);
	return NULL;
}

static const char *decode_wait(const struct decoder *decoder, const struct nlattr *nest)
{
	uint64_t now = decoder->capture->info.now;
	struct lockmon_wait wait;
	struct row row = {};
	struct attrs attrs;

	attrs_of_nest(&attrs, nest);
	get_key(decoder, &attrs, &row);
	if (!attrs_get(&attrs, LOCKMON_R_WAIT, &wait) || attrs.bad)
		return MALFORMED("wait");
	if (decoder->sink->waiter)
		decoder->sink->waiter(decoder->sink->context, &(struct waiter){
			.key = row.key,
			.age = now - MIN(wait.began, now),
		});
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
	if (decoder->sink->sample)
		decoder->sink->sample(decoder->sink->context, &sample, bytes, size);
	return NULL;
}

const char *decode_capture(struct capture *capture, const struct nlmsghdr *message)
{
	const struct lockmon_capture_info *info = &capture->info;
	const unsigned char *note;
	struct attrs attrs;
	const char *name;

	*capture = (struct capture){};
	attrs_of_message(&attrs, message, GENL_HDRLEN);
	if (attrs.bad || !attrs.of[LOCKMON_A_CAPTURE])
		return "the module did not describe its capture";

	attrs_of_nest(&attrs, attrs.of[LOCKMON_A_CAPTURE]);
	name = attrs_string(&attrs, LOCKMON_C_NAME);
	note = attrs_array(&attrs, LOCKMON_C_NOTE, 1, &capture->note_size);
	if (!attrs_get(&attrs, LOCKMON_C_INFO, &capture->info) || attrs.bad ||
	    (name && strlen(name) >= LOCKMON_MAX_NAME) || capture->note_size > LOCKMON_MAX_NOTE ||
	    info->now < info->started || info->now > TALLY_MAX || info->dims & ~LOCKMON_DIM_ALL) {
		*capture = (struct capture){};
		return MALFORMED("capture");
	}
	if (name)
		memcpy(capture->name, name, strlen(name));
	if (note)
		memcpy(capture->note, note, capture->note_size);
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
	if (attrs.of[LOCKMON_A_LABEL])
		return decode_label(decoder, attrs.of[LOCKMON_A_LABEL]);
	if (attrs.of[LOCKMON_A_ROW])
		return decode_row(decoder, attrs.of[LOCKMON_A_ROW]);
	if (attrs.of[LOCKMON_A_WAIT])
		return decode_wait(decoder, attrs.of[LOCKMON_A_WAIT]);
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
