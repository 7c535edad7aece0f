// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "ustack/listing.h"

#define MAX_THREADS	64
#define THREAD_STACK	(256 << 10)
/* Room for a path in which every byte is escaped. */
#define LONGEST_LINE	(32 << 10)

/* They may outlive whoever started them. */
static atomic_uint threads;

void listing_put(struct listing *listing)
{
	if (!listing || --listing->references)
		return;
	mapping_put(listing->mappings);
	free(listing);
}

static bool parse_line(char *line, struct region *region)
{
	unsigned int major, minor;
	char access[5];
	int path = 0;

	line[strcspn(line, "\n")] = '\0';
	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %x:%x %" SCNu64 " %n",
		   &region->start, &region->end, access, &region->offset, &major, &minor,
		   &region->file.inode, &path) != 7)
		return false;
	region->file.device = makedev(major, minor);
	region->path = line + path;
	return access[2] == 'x' && region_has_file(region);
}

/* Takes the whole lines of @text, and moves the rest to its start. */
static bool take_lines(char *text, struct mapping **mappings)
{
	struct region region = { .time = monotonic_now() };
	char *line = text, *end;

	for (; (end = strchr(line, '\n')); line = end + 1)
		if (parse_line(line, &region) && !mapping_push(mappings, &region))
			return false;
	memmove(text, line, strlen(line) + 1);
	return true;
}

/* Not through stdio: exit() would wait for a stream that this thread is stuck in. */
static struct mapping *read_maps(pid_t task)
{
	struct mapping *mappings = NULL;
	char path[32], text[LONGEST_LINE];
	size_t kept = 0;
	ssize_t size;
	int maps;

	snprintf(path, sizeof(path), "/proc/%d/maps", task);
	maps = open(path, O_RDONLY | O_CLOEXEC);
	if (maps < 0)
		return NULL;
	while ((size = read(maps, text + kept, sizeof(text) - 1 - kept)) > 0) {
		text[kept + (size_t)size] = '\0';
		if (!take_lines(text, &mappings))
			break;
		kept = strlen(text);
	}
	close(maps);
	return mappings;
}

static void *run(void *argument)
{
	struct listing *listing = argument;

	listing->mappings = read_maps(listing->owner.pid);
	/* A process whose first thread has ended shows nothing under its own id. */
	if (!listing->mappings && listing->owner.tid)
		listing->mappings = read_maps(listing->owner.tid);
	listing->ended = monotonic_now();
	listing_put(listing);
	threads--;
	return NULL;
}

struct listing *listing_start(const struct owner *owner)
{
	struct listing *listing = threads < MAX_THREADS ? calloc(1, sizeof(*listing)) : NULL;
	pthread_attr_t attributes;
	pthread_t thread;

	if (!listing)
		return NULL;
	listing->owner = *owner;
	listing->began = monotonic_now();
	listing->references = 2;
	pthread_attr_init(&attributes);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	pthread_attr_setstacksize(&attributes, THREAD_STACK);
	threads++;
	if (pthread_create(&thread, &attributes, run, listing)) {
		threads--;
		free(listing);
		listing = NULL;
	}
	pthread_attr_destroy(&attributes);
	return listing;
}
