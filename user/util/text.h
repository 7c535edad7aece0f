/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Inert text: valid UTF-8 with no control or direction-changing characters.
 * Bytes that would break that read "\xNN", and so does a backslash that would
 * pass for such an escape, so different names never come out alike.
 *
 * Every string in a snapshot is inert already. A format only has to quote for
 * its own syntax.
 */
#ifndef LOCKMON_UTIL_TEXT_H
#define LOCKMON_UTIL_TEXT_H

#include "util/util.h"

/* Room for any number, time or address that the tool prints. */
#define TEXT_SIZE 48
#define TIME_UNITS 6

struct time_unit {
	const char *name;
	uint64_t ns;
};

/* Largest first. */
extern const struct time_unit time_units[TIME_UNITS];

/* Returns a string for the caller to free. */
char *text_escape(const char *bytes, size_t length);
bool text_is_inert(const char *bytes, size_t length);

/* Terminal columns that inert text takes. */
size_t text_width(const char *text);

/* These return @buffer. "850 ns", "13.64 us", "2.92 s", "7.45 min". */
const char *text_duration(char buffer[TEXT_SIZE], uint64_t ns);
/* As it would be typed, with nothing rounded off: "1s", "1500us". */
const char *text_exact_duration(char buffer[TEXT_SIZE], uint64_t ns);
/* Nanoseconds since 1970, as "2024-05-01 12:00:00", in UTC. */
const char *text_date(char buffer[TEXT_SIZE], uint64_t ns);
/* Nanoseconds since 1970, as "2024-05-01T12:00:00.123456Z". */
const char *text_moment(char buffer[TEXT_SIZE], uint64_t ns);

#endif
