/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A process's executable mappings, as a linked list from newest to oldest. Entries are
 * only added at the head, so a forked process can share its parent's list. Entries are
 * reference-counted. The counts are not atomic, so only one thread at a time may use a
 * list.
 */
#ifndef LOCKMON_USTACK_MAPPING_H
#define LOCKMON_USTACK_MAPPING_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "util/clock.h"

#define VDSO_PATH	"[vdso]"

struct dso;

/* A file's identity as mappings report it, which can differ from what stat() reports. */
struct file_id {
	uint64_t device;
	uint64_t inode;
	uint64_t subvolume;	/* see subvolume_of(); 0 until the file has been opened */
};

struct region {
	uint64_t start;
	uint64_t end;
	uint64_t offset;
	uint64_t time;		/* when it was mapped, or read from /proc */
	struct file_id file;
	uint32_t generation;	/* of the inode, or 0 if not known */
	const char *path;
};

struct mapping {
	struct region region;
	struct mapping *older;
	unsigned int references;
	unsigned int length;	/* of the list from this entry on */
	struct dso *dso;	/* NULL until a stack needs it */
	pid_t unreachable_from;	/* the last process whose search for the file failed */
	char path[];
};

/* The tasks whose /proc entries can be used to reach a process's files. 0 if not known. */
struct task_ids {
	pid_t pid;
	pid_t tid;
	pid_t parent;
};

bool region_has_file(const struct region *region);
/* Whether both regions map the same file at the same load address. */
bool regions_agree(const struct region *a, const struct region *b);

/* Adds a copy of @region at the head. Returns false, changing nothing, if memory ran out. */
bool mapping_push(struct mapping **chain, const struct region *region);
struct mapping *mapping_get(struct mapping *chain);
void mapping_put(struct mapping *chain);

/* Returns the newest mapping that existed at @time and overlaps [@start, @end), or NULL. */
struct mapping *mapping_find(struct mapping *chain, uint64_t start, uint64_t end, uint64_t time);

#endif
