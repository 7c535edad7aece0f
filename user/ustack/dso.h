/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A cache of the ELF files (DSOs: programs and shared libraries) that stacks pass
 * through. Each is opened once for all processes, and stays open, so deleting or replacing
 * it does no harm. A deleted file expires soon after its process, to free its disk space.
 *
 * The unwinding thread owns the cache, and there is no lock. Once dso_cache_resolve()
 * has returned a DSO, any thread may read its path and call dso_request() on it, though not
 * during dso_cache_close_expired().
 */
#ifndef LOCKMON_USTACK_DSO_H
#define LOCKMON_USTACK_DSO_H

#include <stdatomic.h>
#include <time.h>

#include "ustack/elf_worker.h"
#include "ustack/mapping.h"

struct code_loc;

struct dso {
	struct file_id id;
	char *path;
	struct elf_files files;		/* no main file if it could not be found */
	struct elf_info info;
	struct timespec modified;
	off_t size;
	bool in_use;
	uint64_t keep_until;		/* if it is not in use */
	pid_t last_user;
	uint64_t last_used;
	uint64_t abandoned;		/* when it was found deleted and unused, or 0 */
	struct code_loc *locs;		/* the unwinder's list of those in this file */
	struct dso *next;
	atomic_uint fatal_ops;		/* a bit for each elf_op that killed a worker */
};

#define PERMANENT_MOUNTS 3

struct dso_cache {
	struct elf_worker worker;
	int symfs;			/* or -1 */
	dev_t permanent[PERMANENT_MOUNTS];	/* devices that will not be unmounted */
	unsigned int limit;		/* the most DSOs that may be open */
	unsigned int held;
	unsigned int unused;		/* open DSOs that no stack has used yet */
	unsigned int missing;
	uint32_t last_serial;
	uint64_t swept;
	void *by_id;			/* for tsearch() */
	struct dso *all;		/* but for those in these two lists: */
	struct dso *expired;		/* still open, until their locations have been named */
	struct dso *closed;
};

/* Records the devices of /, /tmp and the working directory as permanent. */
void dso_cache_note_mounts(struct dso_cache *cache);

/*
 * Opens a newly mapped file in advance, and keeps it open for a while, in case its
 * process exits or it is deleted before a sample arrives. An open file blocks
 * unmounting, so this is done only if the file is on a permanent mount, or if we could
 * not open it later by its path. It fills in @region's subvolume if it opens the file.
 */
void dso_cache_preopen(struct dso_cache *cache, struct region *region,
		       const struct task_ids *task);
/*
 * Closes files that were opened in advance and have not been used in time, or were deleted. A
 * deleted file that a stack passes through goes to ->expired instead.
 */
void dso_cache_expire(struct dso_cache *cache, uint64_t now);
/* Closes the first of ->expired. Workers that have read it still hold it open. */
void dso_cache_close_expired(struct dso_cache *cache);
void dso_cache_clear(struct dso_cache *cache);

/*
 * Returns the DSO that @mapping maps, or a placeholder if the file cannot be opened.
 * Returns NULL only if there are too many placeholders.
 */
struct dso *dso_cache_resolve(struct dso_cache *cache, struct mapping *mapping,
			      const struct task_ids *task);

/* Converts a file offset to a link-time address. Returns @offset if it is in no code segment. */
uint64_t dso_address(const struct dso *dso, uint64_t offset);

/*
 * Sends a request about @dso to the calling thread's @worker. Returns false if there
 * is no reply.
 */
bool dso_request(struct dso *dso, struct elf_worker *worker, enum elf_op op,
		 uint64_t address, union elf_reply *reply);

#endif
