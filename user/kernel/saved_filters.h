/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The filters that are kept with a capture, in its note, for whoever reads it later: all
 * of them as text and, for a named capture, those that the kernel could not apply.
 *
 * The note is a run of strings, each a tag character, a value and a NUL. Readers skip
 * tags that they do not know.
 */
#ifndef LOCKMON_KERNEL_SAVED_FILTERS_H
#define LOCKMON_KERNEL_SAVED_FILTERS_H

#include "kernel/capture.h"

struct saved_filters {
	const char *description;	/* interned, or NULL */
	uint32_t types;			/* that were asked for */
	struct filter left;		/* for each read to apply */
};

/* Fails if the filters @in_tool, a set of FILTER_*, are too long or hold an address. */
int saved_filters_write(struct capture_spec *spec, const struct filter *filter, uint32_t in_tool);

/* Takes any bytes. */
void saved_filters_read(struct saved_filters *saved, const struct capture *capture);
void saved_filters_release(struct saved_filters *saved);

#endif
