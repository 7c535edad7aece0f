/* SPDX-License-Identifier: GPL-2.0 */
/* The clock that the module uses, in nanoseconds. */
#ifndef LOCKMON_UTIL_CLOCK_H
#define LOCKMON_UTIL_CLOCK_H

#include "util/util.h"

uint64_t monotonic_now(void);
/* What to add to such a moment to make it the time since 1970. */
uint64_t monotonic_epoch(void);

#endif
