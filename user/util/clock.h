/* SPDX-License-Identifier: GPL-2.0 */
/* The clock that the module uses, in nanoseconds. */
#ifndef LOCKMON_UTIL_CLOCK_H
#define LOCKMON_UTIL_CLOCK_H

#include "util/util.h"

uint64_t monotonic_now(void);
/* The offset to add to a monotonic time to get the time since 1970. */
uint64_t monotonic_epoch(void);
/* Nanoseconds since 1970. */
uint64_t realtime_now(void);

#endif
