/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ELF files that stacks pass through, each opened once for all processes and
 * held until the end, so that deleting or replacing it changes nothing.
 *
 * The unwinding thread owns the set. Once objects_resolve() has returned an object,
 * any thread may read its path and ask about it.
 */
#ifndef LOCKMON_USTACK_OBJECTS_H
#define LOCKMON_USTACK_OBJECTS_H

#include <stdatomic.h>
#include <time.h>

#include "ustack/mapping.h"
#include "ustack/reader.h"

struct object {
	struct file_id id;
	char *path;
	struct elf_files files;		/* no main file if it could not be found */
	struct elf_facts facts;
	struct timespec modified;
	off_t size;
	bool in_use;
	uint64_t spare_until;
	struct object *next;
	atomic_uint fatal_ops;		/* a bit for each question that killed a reader */
};

#define LASTING_MOUNTS 3

struct objects {
	struct reader reader;
	int symfs;			/* or -1 */
	dev_t lasting[LASTING_MOUNTS];	/* file systems that nobody will unmount */
	unsigned int limit;		/* of those that hold descriptors */
	unsigned int held;
	unsigned int spare;		/* of those, how many no stack has used */
	unsigned int missing;
	uint32_t last_serial;
	uint64_t swept;
	void *by_id;			/* for tsearch() */
	struct object *all;
};

void objects_note_mounts(struct objects *objects);

/*
 * Holds a newly mapped file for a while, in case its process ends and it is deleted
 * before a sample comes: if that keeps no mount busy, or if no path of ours leads to it.
 */
void objects_notice(struct objects *objects, const struct region *region,
		    const struct owner *owner);
void objects_advance(struct objects *objects, uint64_t now);
void objects_clear(struct objects *objects);

/* Returns NULL only at a limit. */
struct object *objects_resolve(struct objects *objects, struct mapping *mapping,
			       const struct owner *owner);

/* Where the byte at @offset in the file was linked; @offset if that is not known. */
uint64_t object_address(const struct object *object, uint64_t offset);

bool object_ask(struct object *object, struct reader *reader, enum reader_op op,
		uint64_t address, union reader_answer *answer);

#endif
