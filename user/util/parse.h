/* SPDX-License-Identifier: GPL-2.0 */
/* Parses keywords, numbers and times from the command line. Surrounding space is ignored. */
#ifndef LOCKMON_UTIL_PARSE_H
#define LOCKMON_UTIL_PARSE_H

#include "util/util.h"

/* Compares keywords, ignoring case and treating '_' as '-'. */
bool keyword_is(const char *typed, const char *keyword);

/* These record an error and return -1. */
int parse_number(const char *text, uint64_t min, uint64_t max, uint64_t *value);
/* "1.5ms", "2 s", "10m". A bare number is in units of @bare_ns, or refused if that is 0. */
int parse_duration(const char *text, uint64_t bare_ns, uint64_t *ns);
/* A number of bytes, such as "256M" or "1.5 GiB". All units are powers of 1,024. */
int parse_size(const char *text, uint64_t *bytes);

#endif
