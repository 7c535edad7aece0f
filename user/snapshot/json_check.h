/* SPDX-License-Identifier: GPL-2.0 */
/* Tells whether a text is JSON, without building it: json_split.h says why. */
#ifndef LOCKMON_SNAPSHOT_JSON_CHECK_H
#define LOCKMON_SNAPSHOT_JSON_CHECK_H

#include "util/util.h"

#define MAX_NESTING 2048

/*
 * Takes one object or array, as Jansson does, but whole numbers of any size.
 * Returns 0, or -1 with an error that says where the text is wrong.
 */
int json_check(const char *text, size_t length);

static inline bool is_json_space(char letter)
{
	return letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t';
}

#endif
