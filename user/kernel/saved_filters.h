/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A capture's filters are saved in its note, a block of bytes that the module stores and
 * returns unread. The note has all the filters as text, for headings. For a named capture
 * it also has those that the kernel could not apply, so that every later reader applies
 * them.
 *
 * The note is a series of strings, each a tag character, a value and a NUL. Readers skip
 * tags that they do not know.
 */
#ifndef LOCKMON_KERNEL_SAVED_FILTERS_H
#define LOCKMON_KERNEL_SAVED_FILTERS_H

#include "kernel/capture.h"

struct saved_filters {
	const char *description;	/* interned, or NULL */
	uint32_t types;			/* the lock types that were asked for */
	struct filter in_tool;		/* owned; what each reader must apply */
};

/* Writes @spec's note. Fails if the filters @in_tool (FILTER_*) do not fit or hold an address. */
int saved_filters_write(struct capture_spec *spec, const struct filter *filter, uint32_t in_tool);

/* Parses @capture's note. It cannot fail: anything malformed is ignored. */
void saved_filters_read(struct saved_filters *saved, const struct capture *capture);
void saved_filters_release(struct saved_filters *saved);

#endif
