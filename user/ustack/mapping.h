/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Executable mappings, in chains that run from the newest to the oldest. A
 * chain only grows at its head, so a forked process shares its parent's.
 * One thread at a time owns a chain.
 */
#ifndef LOCKMON_USTACK_MAPPING_H
#define LOCKMON_USTACK_MAPPING_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "util/clock.h"

#define VDSO_PATH	"[vdso]"

struct object;

/* As the kernel reports it, which is not always as stat() does. */
struct file_id {
	uint64_t device;
	uint64_t inode;
};

struct region {
	uint64_t start;
	uint64_t end;
	uint64_t offset;
	uint64_t time;		/* when it was made, or seen */
	struct file_id file;
	const char *path;
};

struct mapping {
	struct region region;
	struct mapping *older;
	unsigned int references;
	unsigned int length;	/* of the chain from here */
	struct object *object;	/* once a stack has needed it */
	pid_t unreachable_from;	/* a process through which the file was not found */
	char path[];
};

/* The tasks through which a process's files may be reached; 0 where not known. */
struct owner {
	pid_t pid;
	pid_t tid;
	pid_t parent;
};

bool region_has_file(const struct region *region);
/* Whether both put the same bytes at any address that they share. */
bool regions_agree(const struct region *a, const struct region *b);

/* Returns false, with @chain as it was, if memory ran out. */
bool mapping_push(struct mapping **chain, const struct region *region);
struct mapping *mapping_get(struct mapping *chain);
void mapping_put(struct mapping *chain);

/* The newest mapping, as of @time, with any address from @start up to @end. */
struct mapping *mapping_find(struct mapping *chain, uint64_t start, uint64_t end, uint64_t time);

#endif
