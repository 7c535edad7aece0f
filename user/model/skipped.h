/* SPDX-License-Identifier: GPL-2.0 */
/* A list of what a newer module or snapshot sent that this release does not understand. */
#ifndef LOCKMON_MODEL_SKIPPED_H
#define LOCKMON_MODEL_SKIPPED_H

#include "model/tally.h"

#define SKIPPED_MAX_ITEMS	16
#define SKIPPED_ITEM_SIZE	64

/**
 * struct skipped - a zeroed one is empty, and it owns no memory
 * @waits: the waits in rows of an unknown lock type, which no total includes
 * @count: the number of @items. If there are too many, the last one is "more".
 * @items: sanitized and distinct, such as "dimension 'object'" or "row field 17"
 */
struct skipped {
	struct amount waits;
	size_t count;
	char items[SKIPPED_MAX_ITEMS][SKIPPED_ITEM_SIZE];
};

/* The arguments must be sanitized. */
__printf(2, 3) void skipped_add(struct skipped *skipped, const char *format, ...);
void skipped_merge(struct skipped *skipped, const struct skipped *more);
/* A sentence for the user, which the caller frees; or NULL if nothing was skipped. */
char *skipped_text(const struct skipped *skipped);

#endif
