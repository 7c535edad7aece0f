// SPDX-License-Identifier: GPL-2.0
#include "kernel/saved_filters.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/type.h"
#include "util/error.h"

#define TAG_DESCRIPTION	'D'
#define TAG_TYPES	'Y'
#define TAG_MUTEX_PART	'P'
#define TAG_CGROUP	'G'
#define TAG_LOCK	'L'
#define TAG_SYMBOL	'S'

#define DESCRIPTION_LENGTH 512

static bool put(struct capture_spec *spec, char tag, const char *value)
{
	size_t room = sizeof(spec->note) - spec->note_size;
	size_t length = (size_t)snprintf(spec->note + spec->note_size, room, "%c%s", tag, value);

	if (length < room)
		spec->note_size += length + 1;
	return length < room;
}

static bool put_number(struct capture_spec *spec, char tag, uint32_t number)
{
	char text[TEXT_SIZE];

	snprintf(text, sizeof(text), "%u", number);
	return !number || put(spec, tag, text);
}

static bool put_list(struct capture_spec *spec, char tag, const struct string_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		if (!put(spec, tag, list->items[i]))
			return false;
	return true;
}

static bool put_description(struct capture_spec *spec, const char *text)
{
	char brief[DESCRIPTION_LENGTH + sizeof("...")];

	if (!text)
		return true;
	snprintf(brief, sizeof(brief), "%.*s%s", DESCRIPTION_LENGTH, text,
		 strlen(text) > DESCRIPTION_LENGTH ? "..." : "");
	return put(spec, TAG_DESCRIPTION, brief);
}

int saved_filters_write(struct capture_spec *spec, const struct filter *filter, uint32_t in_tool)
{
	uint64_t address;

	/*
	 * An address cannot be saved. It would leak to readers who may not see addresses,
	 * and an opaque id would match nothing for readers who do see them.
	 */
	for (size_t i = 0; in_tool & FILTER_LOCKS && i < filter->locks.count; i++)
		if (lock_term_address(filter->locks.items[i], &address))
			return fail("a named capture cannot keep '-L %s' unless the kernel can apply every -L; give it to 'lockmon dump' instead",
				    filter->locks.items[i]);
	if (put_description(spec, filter_text(filter)) &&
	    put_number(spec, TAG_TYPES, spec->types) &&
	    put_number(spec, TAG_MUTEX_PART, filter->mutex_part) &&
	    (!(in_tool & FILTER_CGROUPS) || put_list(spec, TAG_CGROUP, &filter->cgroups)) &&
	    (!(in_tool & FILTER_LOCKS) || put_list(spec, TAG_LOCK, &filter->locks)) &&
	    (!(in_tool & FILTER_SYMBOLS) || put_list(spec, TAG_SYMBOL, &filter->symbols)))
		return 0;
	return fail("a named capture has room for %d bytes of -G, -L and -S, and these take more",
		    LOCKMON_MAX_NOTE - DESCRIPTION_LENGTH);
}

static void read_item(struct saved_filters *saved, char tag, const char *value)
{
	unsigned long number = strtoul(value, NULL, 10);

	if (tag == TAG_DESCRIPTION)
		saved->description = intern_sanitized(value, strlen(value));
	else if (tag == TAG_TYPES)
		saved->types &= (uint32_t)number;
	else if (tag == TAG_MUTEX_PART && number < PART_COUNT)
		saved->in_tool.mutex_part = (enum part)number;
	else if (tag == TAG_CGROUP)
		string_list_add(&saved->in_tool.cgroups, value);
	else if (tag == TAG_LOCK)
		string_list_add(&saved->in_tool.locks, value);
	else if (tag == TAG_SYMBOL)
		string_list_add(&saved->in_tool.symbols, value);
}

void saved_filters_read(struct saved_filters *saved, const struct capture *capture)
{
	const char *at = capture->note, *limit = at + capture->note_size, *end;

	*saved = (struct saved_filters){ .types = TYPES_KNOWN };
	for (; (end = memchr(at, '\0', (size_t)(limit - at))); at = end + 1)
		if (*at)
			read_item(saved, *at, at + 1);
}

void saved_filters_release(struct saved_filters *saved)
{
	filter_release(&saved->in_tool);
}
