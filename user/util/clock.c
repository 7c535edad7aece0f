// SPDX-License-Identifier: GPL-2.0
#include "util/clock.h"

#include <time.h>

static uint64_t read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * NSEC_PER_SEC + (uint64_t)now.tv_nsec;
}

uint64_t monotonic_now(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

uint64_t realtime_now(void)
{
	return read_clock(CLOCK_REALTIME);
}

uint64_t monotonic_epoch(void)
{
	return realtime_now() - monotonic_now();
}
