/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Cuts a large JSON text into pieces for Jansson to parse one at a time. Parsed
 * whole, it would take twenty times its size in memory.
 */
#ifndef LOCKMON_FORMAT_JSON_SPLIT_H
#define LOCKMON_FORMAT_JSON_SPLIT_H

#include <jansson.h>

#include "model/util.h"

#define PIECE_MAX_BYTES (1024L * 1024)

struct piece {
	const char *start;
	const char *end;
};

/* Walks the members of an object, or the elements of an array. */
struct splitter {
	struct piece rest;
	char closer;
	size_t taken;
};

/* @opener is '{' or '['. These fail with an error, and -1 or NULL. */
int split_begin(struct splitter *splitter, struct piece text, char opener);
/* Returns 1, or 0 after the last, if nothing else follows. @key is NULL for an array. */
int split_next(struct splitter *splitter, struct piece *key, struct piece *value);
json_t *piece_parse(struct piece piece);

#endif
