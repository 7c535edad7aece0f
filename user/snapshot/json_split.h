/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads a large JSON text in place, as slices that point into it. The text must have passed
 * json_check(), because nothing here checks syntax or looks for the end of the buffer.
 *
 * Jansson is too slow for this. Every command should handle 100,000 rows in 2 s. Jansson
 * needs over half of that to parse one such snapshot, whole or entry by entry, and diff
 * reads two. Its tree is also ten times the size of the file. So it is used only to decode
 * strings that contain escapes.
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

/* An object's members. @keys have no quotes. @used has a bit for each that has been fetched. */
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

/* These return false if @text is of another type, or is an object with over MAX_MEMBERS keys. */
bool split_object(struct json_members *object, struct json_slice text);
bool split_array(struct splitter *splitter, struct json_slice text);
/* Gets the next element. Returns false if there are no more. */
bool split_next(struct splitter *splitter, struct json_slice *value);

struct json_slice member_get(struct json_members *object, const char *key);
/* Returns the next key, from index *@at, that member_get() has not fetched; or a zero slice. */
struct json_slice member_next_unused(struct json_members *object, size_t *at);

/* These return false, a zero slice or NULL if @slice is not of the expected form. */
bool slice_is(struct json_slice slice, const char *literal);
/* A string's content, without quotes or escapes. It must be no longer than MAX_STRING. */
struct json_slice slice_content(struct json_slice slice);
/* The same, interned. */
const char *slice_text(struct json_slice slice);
/* Digits, from 0 to INT64_MAX. */
bool slice_number(struct json_slice slice, uint64_t *number);
/* A string of up to 16 hexadecimal digits after "0x". */
bool slice_hex(struct json_slice slice, uint64_t *number);

#endif
