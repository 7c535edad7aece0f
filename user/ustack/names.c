// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "ustack/names.h"

/* One allocation, with the text after the frames. */
struct site_names {
	uint32_t count;
	struct ustack_frame frames[];
};

static const char *text_at(const char *text, uint32_t offset)
{
	return text[offset] ? text + offset : NULL;
}

static struct site_names *name_site(struct reader *reader, const struct site *site)
{
	static const struct address_names nameless = { .count = 1, .text_size = 1 };
	uint64_t address = site->address - site->after_call;
	union reader_answer answer;
	const struct address_names *found = &answer.names;
	struct site_names *names;
	char *text;

	/* Broken DWARF need not cost the symbols too. */
	if (!object_ask(site->object, reader, READ_NAMES, address, &answer) &&
	    !object_ask(site->object, reader, READ_SYMBOL, address, &answer))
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
			.object = basename(site->object->path),
			.source = text_at(text, found->frames[i].source),
			.offset = site->address,
			.line = found->frames[i].line,
			.inlined = i + 1 < names->count,
		};
		if (frame->function)
			frame->offset = frame->inlined ? 0 : site->address - found->start;
	}
	return names;
}

size_t name_stack(struct reader *reader, const struct stack *stack,
		  struct ustack_frame frames[MAX_FRAMES])
{
	size_t count = 0;
	uint32_t i;

	for (i = 0; i < stack->count; i++) {
		struct site *site = stack->sites[i];

		if (site->signal && count + 1 < MAX_FRAMES) {
			frames[count++] = (struct ustack_frame){ .function = "[signal]" };
			continue;
		}
		if (!site->names)
			site->names = name_site(reader, site);
		if (!site->names || count + site->names->count >= MAX_FRAMES)
			break;
		memcpy(frames + count, site->names->frames, site->names->count * sizeof(*frames));
		count += site->names->count;
	}
	if (i < stack->count || !stack->complete)
		frames[count++] = (struct ustack_frame){ .function = USTACK_INCOMPLETE };
	return count;
}
