/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads a large JSON text in place, by cutting it into pieces. The text must have
 * passed json_check(): nothing here looks for its end, or for faults of syntax.
 *
 * Jansson cannot do this job in the 2 s that any command has for 100,000 rows.
 * Whether given the file or one entry at a time, it takes over half of that to
 * parse one such snapshot, and diff reads two. Its tree of a whole file is also
 * ten times the file's size. So it only decodes the strings that have escapes.
 */
#ifndef LOCKMON_SNAPSHOT_JSON_SPLIT_H
#define LOCKMON_SNAPSHOT_JSON_SPLIT_H

#include "util/util.h"

#define MAX_MEMBERS	64
#define MAX_STRING	(1024 * 1024)

/* The text of one value, with no space around it. An absent one is zero. */
struct json_slice {
	const char *start;
	const char *end;
};

/* @keys are as slice_content() gives them. @used has a bit for each that member_get() gave. */
struct json_members {
	size_t count;
	uint64_t used;
	struct json_slice keys[MAX_MEMBERS];
	struct json_slice values[MAX_MEMBERS];
};

/* Walks the elements of an array. @at is the bracket or comma before the next. */
struct splitter {
	const char *at;
	size_t taken;
};

/* False if @text is something else, or an object of more than MAX_MEMBERS. */
bool split_object(struct json_members *object, struct json_slice text);
bool split_array(struct splitter *splitter, struct json_slice text);
/* False after the last. */
bool split_next(struct splitter *splitter, struct json_slice *value);

struct json_slice member_get(struct json_members *object, const char *key);
/* The next key, from *@at on, that member_get() was never asked for; or zero. */
struct json_slice member_next_unused(struct json_members *object, size_t *at);

/* These are false, zero or NULL if @slice is anything else. */
bool slice_is(struct json_slice slice, const char *literal);
/* What a string says, with no quotes or escapes, if it is within MAX_STRING. */
struct json_slice slice_content(struct json_slice slice);
/* The same, interned. */
const char *slice_text(struct json_slice slice);
/* Digits, from 0 to INT64_MAX. */
bool slice_number(struct json_slice slice, uint64_t *number);
/* A string of up to 16 hexadecimal digits after "0x". */
bool slice_hex(struct json_slice slice, uint64_t *number);

#endif
