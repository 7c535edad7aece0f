/* SPDX-License-Identifier: GPL-2.0 */
/* Points in time, as people type them. All are in nanoseconds since 1970. */
#ifndef LOCKMON_UTIL_MOMENT_H
#define LOCKMON_UTIL_MOMENT_H

#include "util/util.h"

/* From @since up to @until. */
struct time_range {
	uint64_t since;
	uint64_t until;
};

/*
 * Either text may be NULL, which leaves that end open. Each is a time ago ("10m"), a time of day
 * ("03:12", "yesterday 23:00"), a date in ISO 8601, or "@SECONDS". Times with no zone are local.
 * Returns 0, or -1 with an error.
 */
int time_range_parse(struct time_range *range, const char *since, const char *until, uint64_t now);

#endif
