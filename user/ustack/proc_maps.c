// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "ustack/proc_maps.h"

#define MAX_THREADS	64
#define THREAD_STACK	(256 << 10)
/* Room for a path in which every byte is escaped. */
#define LONGEST_LINE	(32 << 10)

/* The number of running scans. It is global because they can outlive ustack_stop(). */
static atomic_uint threads;

void maps_scan_put(struct maps_scan *scan)
{
	if (!scan || --scan->references)
		return;
	mapping_put(scan->mappings);
	free(scan);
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

/* Parses the complete lines in @text, and moves any partial line to its start. */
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

/* Avoids stdio: if this thread blocked while holding a FILE, exit() would wait for it. */
static struct mapping *read_maps(pid_t id)
{
	struct mapping *mappings = NULL;
	char path[32], text[LONGEST_LINE];
	size_t kept = 0;
	ssize_t size;
	int maps;

	snprintf(path, sizeof(path), "/proc/%d/maps", id);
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
	struct maps_scan *scan = argument;

	scan->mappings = read_maps(scan->task.pid);
	/* Once the main thread has exited, only the other threads' maps files have content. */
	if (!scan->mappings && scan->task.tid)
		scan->mappings = read_maps(scan->task.tid);
	scan->ended = monotonic_now();
	maps_scan_put(scan);
	threads--;
	return NULL;
}

struct maps_scan *maps_scan_start(const struct task_ids *task)
{
	struct maps_scan *scan = threads < MAX_THREADS ? calloc(1, sizeof(*scan)) : NULL;
	pthread_attr_t attributes;
	pthread_t thread;

	if (!scan)
		return NULL;
	scan->task = *task;
	scan->began = monotonic_now();
	scan->references = 2;
	pthread_attr_init(&attributes);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	pthread_attr_setstacksize(&attributes, THREAD_STACK);
	threads++;
	if (pthread_create(&thread, &attributes, run, scan)) {
		threads--;
		free(scan);
		scan = NULL;
	}
	pthread_attr_destroy(&attributes);
	return scan;
}
