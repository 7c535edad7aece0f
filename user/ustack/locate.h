/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Opens the exact file that a process mapped, even if it is in a container or has been
 * deleted, and finds its debug files. These functions can block on a file system, and
 * run on the unwinding thread.
 */
#ifndef LOCKMON_USTACK_LOCATE_H
#define LOCKMON_USTACK_LOCATE_H

#include <sys/stat.h>

#include "ustack/elf_worker.h"
#include "ustack/mapping.h"

/* Whether @region's path names the mapped file when it is looked up from our own root. */
bool region_is_at_path(const struct region *region);

/* Whether the file was modified after @region was mapped, or is a new one reusing its inode. */
bool file_is_newer(const struct stat *status, const struct region *region);

/*
 * The subvolumes of btrfs and the layers of overlayfs can repeat inode numbers, and mappings
 * give them all one device. This returns what tells them apart, or 0 on other file systems.
 * @status is that of the file that @region maps.
 */
uint64_t subvolume_of(const struct stat *status, const struct region *region);

/* These return a descriptor that the caller must close, or -1. @root may be -1. */
int open_root_of(const struct task_ids *task);
int open_mapped_file(const struct region *region, const struct task_ids *task, int root);

struct debug_search {
	struct elf_worker *worker;
	int symfs;		/* or -1 */
	int root;		/* the process's root directory, or -1 */
	const char *path;	/* of the mapped file */
};

/* Opens the debug files for the main file that @info describes, and adds them to @files. */
void find_debug_files(const struct debug_search *search, const struct elf_info *info,
		      struct elf_files *files);

#endif
