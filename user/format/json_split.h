/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads a large JSON text in place, by cutting it into pieces. As a Jansson tree
 * a snapshot takes twenty times its size in memory and five times as long, so
 * Jansson is only given the strings that have escapes.
 */
#ifndef LOCKMON_FORMAT_JSON_SPLIT_H
#define LOCKMON_FORMAT_JSON_SPLIT_H

#include "model/util.h"

#define MAX_MEMBERS	64
#define MAX_STRING	(1024 * 1024)

/* The text of one value, with no space around it. An absent one is zero. */
struct piece {
	const char *start;
	const char *end;
};

struct object {
	size_t count;
	struct piece keys[MAX_MEMBERS];
	struct piece values[MAX_MEMBERS];
};

/* Walks the elements of an array. */
struct splitter {
	struct piece rest;
	char closer;
	size_t taken;
};

/* These return -1 with an error. A failed @object has the members before the fault. */
int split_object(struct object *object, struct piece text);
int split_array(struct splitter *splitter, struct piece text);
/* Returns 1, or 0 after the last. */
int split_next(struct splitter *splitter, struct piece *value);

struct piece object_get(const struct object *object, const char *key);

/* These are false, or NULL, if @piece is anything else. */
bool piece_is(struct piece piece, const char *literal);
bool piece_is_string(struct piece piece, const char *word);
/* From 0 to INT64_MAX. */
bool piece_number(struct piece piece, uint64_t *number);
/* A string of up to 16 hexadecimal digits after "0x". */
bool piece_hex(struct piece piece, uint64_t *number);
/* Interned. */
const char *piece_text(struct piece piece);

#endif
