// SPDX-License-Identifier: GPL-2.0
#include "model/symbol_term.h"

#include <stdlib.h>
#include <string.h>

enum { FRAME_UNSEEN, FRAME_DIFFERS, FRAME_MATCHES };

struct symbol_term {
	const char *typed;
	char *name;
	bool has_offset;
	uint64_t offset;
	bool matched;
};

static struct symbol_term parse_term(const char *typed)
{
	struct symbol_term term = { .typed = typed, .name = xstrdup(typed) };
	char *plus = strcasestr(term.name, "+0x"), *end;

	if (!plus || plus == term.name)
		return term;
	term.offset = strtoull(plus + 1, &end, 16);
	term.has_offset = !*end || *end == '/';
	if (term.has_offset)
		*plus = '\0';
	return term;
}

void symbol_terms_init(struct symbol_terms *terms, const struct string_list *typed)
{
	/* Its first call interns a frame, which must happen before the cache is sized. */
	stack_other();
	*terms = (struct symbol_terms){
		.items = xcalloc(typed->count, sizeof(*terms->items)),
		.count = typed->count,
		.frames = xcalloc(frame_serials(), sizeof(*terms->frames)),
	};
	for (size_t i = 0; i < typed->count; i++)
		terms->items[i] = parse_term(typed->items[i]);
}

void symbol_terms_release(struct symbol_terms *terms)
{
	for (size_t i = 0; i < terms->count; i++)
		free(terms->items[i].name);
	free(terms->items);
	free(terms->frames);
}

static bool match_frame(struct symbol_terms *terms, const struct frame *frame)
{
	bool any = false;

	/* lockmon's own frames are in every stack, so they would match every wait. */
	if (!frame->symbol || (frame->locking && frame->module))
		return false;
	for (struct symbol_term *term = terms->items; term < terms->items + terms->count; term++) {
		if (strstr(frame->symbol, term->name) &&
		    (!term->has_offset || term->offset == frame->offset)) {
			term->matched = true;
			any = true;
		}
	}
	return any;
}

/* Checks every frame even after a match, so that each term that matches is marked as such. */
static bool match_stack(struct symbol_terms *terms, const struct stack *stack)
{
	bool any = false;

	if (!stack || stack == stack_other())
		return false;
	for (size_t i = 0; i < stack->depth; i++) {
		uint8_t *known = &terms->frames[stack->frames[i]->serial];

		if (*known == FRAME_UNSEEN)
			*known = match_frame(terms, stack->frames[i]) ? FRAME_MATCHES :
									FRAME_DIFFERS;
		any |= *known == FRAME_MATCHES;
	}
	return any;
}

bool symbol_terms_match(struct symbol_terms *terms, const struct row_key *key)
{
	bool in_kernel = match_stack(terms, key->stack);

	return match_stack(terms, key->user_stack) || in_kernel;
}

const char *symbol_terms_unmatched(const struct symbol_terms *terms)
{
	const char *text;
	char *list = NULL;

	for (size_t i = 0; i < terms->count; i++) {
		if (!terms->items[i].matched)
			list = join(list, "', '", terms->items[i].typed);
	}
	text = list ? intern_format("'%s'", list) : NULL;
	free(list);
	return text;
}
