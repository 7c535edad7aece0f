// SPDX-License-Identifier: GPL-2.0
#include "util/clock.h"

#include <inttypes.h>
#include <pthread.h>
#include <sys/stat.h>

/* How far our CLOCK_MONOTONIC is ahead of the host's. A negative offset wraps around. */
static uint64_t offset;

/*
 * The file describes the namespace of our children. That need not be our own: on older
 * kernels, a program that "unshare -T" runs without a fork stays outside it.
 */
static bool offsets_are_ours(void)
{
	struct stat own, children;

	return !stat("/proc/self/ns/time", &own) &&
	       !stat("/proc/self/ns/time_for_children", &children) && own.st_ino == children.st_ino;
}

static void read_offset(void)
{
	FILE *file = offsets_are_ours() ? fopen("/proc/self/timens_offsets", "re") : NULL;
	uint64_t nanoseconds;
	int64_t seconds;

	if (!file)
		return;
	if (fscanf(file, "%*s %" SCNd64 " %" SCNu64, &seconds, &nanoseconds) == 2)
		offset = (uint64_t)seconds * NSEC_PER_SEC + nanoseconds;
	fclose(file);
}

static uint64_t namespace_offset(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, read_offset);
	return offset;
}

static uint64_t read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * NSEC_PER_SEC + (uint64_t)now.tv_nsec;
}

uint64_t monotonic_now(void)
{
	return read_clock(CLOCK_MONOTONIC) - namespace_offset();
}

struct timespec monotonic_deadline(uint64_t time)
{
	time += namespace_offset();
	return (struct timespec){ (time_t)(time / NSEC_PER_SEC), (long)(time % NSEC_PER_SEC) };
}

uint64_t realtime_now(void)
{
	return read_clock(CLOCK_REALTIME);
}

uint64_t monotonic_epoch(void)
{
	uint64_t ahead = namespace_offset();

	return realtime_now() - read_clock(CLOCK_MONOTONIC) + ahead;
}
