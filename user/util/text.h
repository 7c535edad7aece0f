/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Task, cgroup and file names can hold any bytes, so they are sanitized before use.
 * Sanitized text is valid UTF-8 with no control or direction-changing characters, so it is
 * safe to print on a terminal. Other bytes become "\xNN". So does a backslash that could be
 * mistaken for such an escape, so different names never look the same.
 *
 * Every string in a snapshot is already sanitized. A format only has to escape its own
 * syntax.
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

/* Returns a sanitized copy, which the caller frees. */
char *text_escape(const char *bytes, size_t length);
bool text_is_sanitized(const char *bytes, size_t length);

/* Terminal columns that sanitized text takes. */
size_t text_width(const char *text);

/* These return @buffer. "850 ns", "13.64 us", "2.92 s", "7.45 min". */
const char *text_duration(char buffer[TEXT_SIZE], uint64_t ns);
/* As it would be typed, with nothing rounded off: "1s", "1500us". */
const char *text_exact_duration(char buffer[TEXT_SIZE], uint64_t ns);
/* Nanoseconds since 1970, as "2024-05-01 12:00:00", in UTC. */
const char *text_date(char buffer[TEXT_SIZE], uint64_t ns);
/* The same in local time, as "2024-05-01 14:00:00.123 CEST". */
const char *text_local_time(char buffer[TEXT_SIZE], uint64_t ns);
/* Nanoseconds since 1970, as "2024-05-01T12:00:00.123456Z". */
const char *text_timestamp(char buffer[TEXT_SIZE], uint64_t ns);

#endif
