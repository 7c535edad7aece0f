/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Matches the items of -S against stacks. An item is any part of a function's name. It may
 * end in an offset, "+0x20" or "+0x20/0x80", as frames do in reports and in the kernel's
 * log. It then matches only that call site.
 */
#ifndef LOCKMON_MODEL_SYMBOL_TERM_H
#define LOCKMON_MODEL_SYMBOL_TERM_H

#include "model/dim.h"
#include "util/list.h"

struct symbol_term;

/*
 * A zeroed struct is empty. It caches results by frame serial, so do not intern frames or
 * collect garbage while it is in use.
 */
struct symbol_terms {
	struct symbol_term *items;
	size_t count;
	uint8_t *frames;	/* the cached result for each frame, by serial */
};

/* @terms borrows from @typed. */
void symbol_terms_init(struct symbol_terms *terms, const struct string_list *typed);
void symbol_terms_release(struct symbol_terms *terms);

/* Whether a term matches a frame in @key's kernel stack or user stack. */
bool symbol_terms_match(struct symbol_terms *terms, const struct row_key *key);
/* The terms that have matched nothing so far, quoted and interned; or NULL. */
const char *symbol_terms_unmatched(const struct symbol_terms *terms);

#endif
