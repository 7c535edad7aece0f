// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "ustack/symbolize.h"

/* One allocation, with the text after the frames. */
struct loc_names {
	uint32_t count;
	struct ustack_frame frames[];
};

static const char *text_at(const char *text, uint32_t offset)
{
	return text[offset] ? text + offset : NULL;
}

static struct loc_names *name_loc(struct elf_worker *worker, const struct code_loc *loc)
{
	static const struct address_names nameless = { .count = 1, .text_size = 1 };
	uint64_t address = loc->address - loc->after_call;
	union elf_reply reply;
	const struct address_names *found = &reply.names;
	struct loc_names *names;
	char *text;

	/* If the DWARF is unusable, fall back on the symbol table. */
	if (!dso_request(loc->dso, worker, READ_NAMES, address, &reply) &&
	    !dso_request(loc->dso, worker, READ_SYMBOL, address, &reply))
		found = &nameless;
	names = malloc(sizeof(*names) + found->count * sizeof(names->frames[0]) + found->text_size);
	if (!names)
		return NULL;
	names->count = found->count;
	text = memcpy(&names->frames[names->count], found->text, found->text_size);
	for (uint32_t i = 0; i < names->count; i++) {
		struct ustack_frame *frame = &names->frames[i];

		*frame = (struct ustack_frame){
			.function = text_at(text, found->frames[i].function),
			.object = basename(loc->dso->path),
			.source = text_at(text, found->frames[i].source),
			.offset = loc->address,
			.line = found->frames[i].line,
			.inlined = i + 1 < names->count,
		};
		if (frame->function)
			frame->offset = frame->inlined ? 0 : loc->address - found->start;
	}
	return names;
}

bool symbolize_dso(struct elf_worker *worker, const struct dso *dso)
{
	bool had_names = false;

	for (struct code_loc *loc = dso->locs; loc; loc = loc->next_in_dso) {
		had_names = had_names || loc->names;
		if (!loc->names)
			loc->names = name_loc(worker, loc);
	}
	return had_names;
}

size_t symbolize_stack(struct elf_worker *worker, const struct unwound_stack *stack,
		       struct ustack_frame frames[MAX_FRAMES])
{
	size_t count = 0;
	uint32_t i;

	for (i = 0; i < stack->count; i++) {
		struct code_loc *loc = stack->locs[i];

		if (loc->signal && count + 1 < MAX_FRAMES) {
			frames[count++] = (struct ustack_frame){ .function = "[signal]" };
			continue;
		}
		if (!loc->names)
			loc->names = name_loc(worker, loc);
		if (!loc->names || count + loc->names->count >= MAX_FRAMES)
			break;
		memcpy(frames + count, loc->names->frames, loc->names->count * sizeof(*frames));
		count += loc->names->count;
	}
	if (i < stack->count || !stack->complete)
		frames[count++] = (struct ustack_frame){ .function = USTACK_INCOMPLETE };
	return count;
}
