/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the very file that a process mapped, and the debug files that match it. */
#ifndef LOCKMON_USTACK_LOCATE_H
#define LOCKMON_USTACK_LOCATE_H

#include <sys/stat.h>

#include "ustack/mapping.h"
#include "ustack/reader.h"

/* Whether @region's path, in our own root, leads to its file. */
bool is_in_plain_sight(const struct region *region);

/* Whether a file has been written since @region was mapped, or has taken over its inode. */
bool is_newer_than(const struct stat *status, const struct region *region);

/* These return a descriptor, or -1. @root may be -1. */
int open_root_of(const struct owner *owner);
int open_mapped_file(const struct region *region, const struct owner *owner, int root);

struct debug_search {
	struct reader *reader;
	int symfs;		/* or -1 */
	int root;		/* the process's, or -1 */
	const char *path;	/* of the mapped file */
};

/* Adds debug files to @files, whose main file has these @facts. */
void find_debug_files(const struct debug_search *search, const struct elf_facts *facts,
		      struct elf_files *files);

#endif
