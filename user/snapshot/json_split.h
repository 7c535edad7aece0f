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
struct piece {
	const char *start;
	const char *end;
};

/* @keys are as piece_content() gives them. */
struct object {
	size_t count;
	struct piece keys[MAX_MEMBERS];
	struct piece values[MAX_MEMBERS];
};

/* Walks the elements of an array. @at is the bracket or comma before the next. */
struct splitter {
	const char *at;
	size_t taken;
};

/* False if @text is something else, or an object of more than MAX_MEMBERS. */
bool split_object(struct object *object, struct piece text);
bool split_array(struct splitter *splitter, struct piece text);
/* False after the last. */
bool split_next(struct splitter *splitter, struct piece *value);

struct piece object_get(const struct object *object, const char *key);

/* These are false, zero or NULL if @piece is anything else. */
bool piece_is(struct piece piece, const char *literal);
/* What a string says, with no quotes or escapes, if it is within MAX_STRING. */
struct piece piece_content(struct piece piece);
/* The same, interned. */
const char *piece_text(struct piece piece);
/* Digits, from 0 to INT64_MAX. */
bool piece_number(struct piece piece, uint64_t *number);
/* A string of up to 16 hexadecimal digits after "0x". */
bool piece_hex(struct piece piece, uint64_t *number);

#endif
