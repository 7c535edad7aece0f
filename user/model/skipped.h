/* SPDX-License-Identifier: GPL-2.0 */
/* What a later module or snapshot held that this release does not know, and so left out. */
#ifndef LOCKMON_MODEL_SKIPPED_H
#define LOCKMON_MODEL_SKIPPED_H

#include "model/tally.h"

#define SKIPPED_MAX_ITEMS	16
#define SKIPPED_ITEM_SIZE	64

/**
 * struct skipped - zero is empty, and it holds nothing to release
 * @waits: those in rows of an unknown lock type, which are in no total
 * @count: of @items. Past the limit, the last item reads "more".
 * @items: inert and distinct, such as "dimension 'object'" or "row field 17"
 */
struct skipped {
	struct amount waits;
	size_t count;
	char items[SKIPPED_MAX_ITEMS][SKIPPED_ITEM_SIZE];
};

/* The arguments must be inert. */
__printf(2, 3) void skipped_add(struct skipped *skipped, const char *format, ...);
void skipped_merge(struct skipped *skipped, const struct skipped *more);
/* A sentence for the user, which the caller frees; or NULL if nothing was skipped. */
char *skipped_text(const struct skipped *skipped);

#endif
