// SPDX-License-Identifier: GPL-2.0
/*
 * pprof's profile.proto, gzipped. A sample's leaf is the lock's caller, and the
 * dimensions that are not its stack are labels.
 *
 * A repeated field may come anywhere in a message, so strings, functions and
 * locations are written as they are first met.
 */
#include <stdlib.h>
#include <string.h>

#include "format/format.h"
#include "format/path.h"
#include "format/protobuf.h"

/* Field numbers. */
enum {
	PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION,
	PROFILE_FUNCTION, PROFILE_STRING, PROFILE_TIME = 9, PROFILE_DURATION,
	PROFILE_PERIOD_TYPE, PROFILE_PERIOD, PROFILE_COMMENT,
};

enum { VALUE_TYPE_NAME = 1, VALUE_TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7 };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4 };

#define ONLY_MAPPING 1

struct numbered_string {
	const char *text;	/* interned */
	uint64_t number;
};

/*
 * @located and @named say, by frame serial, which locations and functions have been
 * written. A frame's id in the profile is its serial plus one.
 */
struct profile {
	struct message whole;
	struct hash_set strings;
	const struct frame *unknown;
	bool *located;
	bool *named;
};

static bool has_text(const void *item, const void *key)
{
	const struct numbered_string *string = item;

	return string->text == key;
}

static uint64_t string_number(struct profile *profile, const char *sanitized)
{
	const char *text = intern_sanitized(sanitized, strlen(sanitized));
	uint64_t hash = hash_bytes(&text, sizeof(text));
	struct numbered_string *string = hash_find(&profile->strings, hash, has_text, text);

	if (!string) {
		string = xcalloc(1, sizeof(*string));
		string->text = text;
		string->number = profile->strings.used;
		hash_insert(&profile->strings, hash, string);
		message_put_text(&profile->whole, PROFILE_STRING, text);
	}
	return string->number;
}

static void put_string(struct profile *profile, struct message *message, unsigned int field,
		       const char *text)
{
	message_put_number(message, field, string_number(profile, text));
}

static void put_value_type(struct profile *profile, unsigned int field, const char *name,
			   const char *unit)
{
	struct message type = {};

	put_string(profile, &type, VALUE_TYPE_NAME, name);
	put_string(profile, &type, VALUE_TYPE_UNIT, unit);
	message_move_in(&profile->whole, field, &type);
}

static uint64_t function_id(struct profile *profile, const struct frame *frame)
{
	const struct frame *function = frame->function;
	struct message message = {};

	if (!profile->named[function->serial]) {
		profile->named[function->serial] = true;
		message_put_number(&message, FUNCTION_ID, function->serial + 1);
		put_string(profile, &message, FUNCTION_NAME, function_name(frame));
		if (frame->file || frame->module)
			put_string(profile, &message, FUNCTION_FILE, frame->file ?: frame->module);
		message_move_in(&profile->whole, PROFILE_FUNCTION, &message);
	}
	return function->serial + 1;
}

static uint64_t location_id(struct profile *profile, const struct frame *frame)
{
	struct message location = {}, line = {};

	/* With no line number, pprof would show a function's call sites alike, so merge them. */
	if (!frame->line)
		frame = frame->function;
	if (!profile->located[frame->serial]) {
		profile->located[frame->serial] = true;
		message_put_number(&line, LINE_FUNCTION, function_id(profile, frame));
		message_put_number(&line, LINE_NUMBER, frame->line);
		message_put_number(&location, LOCATION_ID, frame->serial + 1);
		message_put_number(&location, LOCATION_MAPPING, ONLY_MAPPING);
		message_move_in(&location, LOCATION_LINE, &line);
		message_move_in(&profile->whole, PROFILE_LOCATION, &location);
	}
	return frame->serial + 1;
}

static void put_frames(struct profile *profile, struct message *ids, const struct stack *stack)
{
	for (size_t i = 0; stack && i < stack->depth; i++)
		message_put_varint(ids, location_id(profile, stack->frames[i]));
}

static void put_label(struct profile *profile, struct message *sample, const struct row *row,
		      enum dim dim)
{
	struct message label = {};
	char buffer[TEXT_SIZE];

	put_string(profile, &label, LABEL_KEY, dim_table[dim].key);
	put_string(profile, &label, LABEL_TEXT, row_text(row, dim, buffer));
	message_move_in(sample, SAMPLE_LABEL, &label);
}

static void put_sample(struct profile *profile, const struct row *row, const struct dim_list *by)
{
	const uint32_t in_stack = BIT(DIM_CALLER) | BIT(DIM_STACK) | BIT(DIM_USER_STACK);
	struct message sample = {}, ids = {}, values = {};

	put_frames(profile, &ids, row->key.stack);
	if (!ids.length)
		message_put_varint(&ids, location_id(profile, row->key.caller ?: profile->unknown));
	put_frames(profile, &ids, row->key.user_stack);
	message_move_in(&sample, SAMPLE_LOCATIONS, &ids);

	message_put_varint(&values, tally_count(&row->tally));
	message_put_varint(&values, tally_total(&row->tally));
	message_move_in(&sample, SAMPLE_VALUES, &values);

	for (size_t i = 0; i < by->count; i++)
		if (!(in_stack & BIT(by->items[i])))
			put_label(profile, &sample, row, by->items[i]);
	message_move_in(&profile->whole, PROFILE_SAMPLE, &sample);
}

static void put_preamble(struct profile *profile, const struct view *view)
{
	struct message mapping = {};

	string_number(profile, "");
	put_value_type(profile, PROFILE_SAMPLE_TYPE, "contentions", "count");
	put_value_type(profile, PROFILE_SAMPLE_TYPE, "delay", "nanoseconds");
	put_value_type(profile, PROFILE_PERIOD_TYPE, "contentions", "count");
	message_put_number(&profile->whole, PROFILE_PERIOD, 1);
	message_put_number(&profile->whole, PROFILE_TIME, view->snapshot->origin.started);
	message_put_number(&profile->whole, PROFILE_DURATION, view->snapshot->duration);
	for (size_t i = 0; i < view->notes.count; i++)
		put_string(profile, &profile->whole, PROFILE_COMMENT, view->notes.items[i]);

	/* This keeps pprof from looking for a binary to take symbols from. */
	message_put_number(&mapping, MAPPING_ID, ONLY_MAPPING);
	put_string(profile, &mapping, MAPPING_FILE, "[kernel locks]");
	message_put_number(&mapping, MAPPING_HAS_FUNCTIONS, true);
	message_move_in(&profile->whole, PROFILE_MAPPING, &mapping);
}

int pprof_print(FILE *out, const struct view *view, const struct style *style)
{
	struct profile profile = { .unknown = frame_unknown() };

	profile.located = xcalloc(frame_serials(), sizeof(bool));
	profile.named = xcalloc(frame_serials(), sizeof(bool));
	put_preamble(&profile, view);
	for (size_t i = 0; i < view->shown; i++)
		put_sample(&profile, view->table.rows[i], &view->spec.by);

	for (size_t i = 0; i < profile.strings.size; i++)
		free(profile.strings.slots[i].item);
	hash_release(&profile.strings);
	free(profile.located);
	free(profile.named);
	return message_write_gzipped(out, &profile.whole);
}
