/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What is left with a capture for its readers: the filters as they were typed
 * and, if it is named, those of them that the kernel could not apply.
 *
 * A note is a run of strings, each a tag character, a value and a NUL. Readers
 * skip tags that they do not know.
 */
#ifndef LOCKMON_KERNEL_SAVED_FILTERS_H
#define LOCKMON_KERNEL_SAVED_FILTERS_H

#include "kernel/capture.h"

struct note {
	const char *description;	/* interned, or NULL */
	uint32_t types;			/* that were asked for */
	struct filter left;		/* for each read to apply */
};

/* Fails if what is left of @filter after @applied is too long or has an address. */
int note_write(struct capture_spec *spec, const struct filter *filter, uint32_t applied);

/* Takes any bytes. */
void note_read(struct note *note, const struct capture *capture);
void note_release(struct note *note);

/* Drops from @snapshot what the note's filters leave out. Returns 0, or -1 with an error. */
int note_apply(const struct note *note, struct snapshot *snapshot);

#endif
