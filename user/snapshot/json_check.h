/* SPDX-License-Identifier: GPL-2.0 */
/* Validates JSON without building a tree. json_split.h explains why Jansson is not used. */
#ifndef LOCKMON_SNAPSHOT_JSON_CHECK_H
#define LOCKMON_SNAPSHOT_JSON_CHECK_H

#include "util/util.h"

#define MAX_NESTING 2048

/*
 * Accepts one object or array, as Jansson does, but allows integers of any size. Returns 0,
 * or -1 with an error that gives the line and column.
 */
int json_check(const char *text, size_t length);

static inline bool is_json_space(char letter)
{
	return letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t';
}

#endif
