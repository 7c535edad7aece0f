/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The clock that the module and perf events use, in nanoseconds. It is the host's
 * CLOCK_MONOTONIC, even if we run in a time namespace. Any thread may call these.
 */
#ifndef LOCKMON_UTIL_CLOCK_H
#define LOCKMON_UTIL_CLOCK_H

#include <time.h>

#include "util/util.h"

uint64_t monotonic_now(void);
/* Converts @time for a system call that waits on our own CLOCK_MONOTONIC. */
struct timespec monotonic_deadline(uint64_t time);
/* The offset to add to a monotonic time to get the time since 1970. */
uint64_t monotonic_epoch(void);
/* Nanoseconds since 1970. */
uint64_t realtime_now(void);

#endif
