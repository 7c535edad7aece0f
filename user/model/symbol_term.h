/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which stacks the items of -S stand for. An item is part of a function's name. It may
 * end in an offset, "+0x20" or "+0x20/0x80", as frames do in reports and in the kernel's
 * log, and then it stands for that one call site.
 */
#ifndef LOCKMON_MODEL_SYMBOL_TERM_H
#define LOCKMON_MODEL_SYMBOL_TERM_H

#include "model/dim.h"
#include "util/list.h"

struct symbol_term;

/* Zero is empty. No frame may be interned or collected while one is in use. */
struct symbol_terms {
	struct symbol_term *items;
	size_t count;
	uint8_t *frames;	/* what is known of each frame, by serial */
};

/* @terms borrows from @typed. */
void symbol_terms_init(struct symbol_terms *terms, const struct string_list *typed);
void symbol_terms_release(struct symbol_terms *terms);

/* Whether a term matches a frame in @key's kernel stack or user stack. */
bool symbol_terms_match(struct symbol_terms *terms, const struct row_key *key);
/* The terms that have matched nothing so far, quoted and interned; or NULL. */
const char *symbol_terms_unmatched(const struct symbol_terms *terms);

#endif
