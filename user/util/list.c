// SPDX-License-Identifier: GPL-2.0
#include "util/list.h"

#include <stdlib.h>
#include <string.h>

#include "util/error.h"

void string_list_add(struct string_list *list, const char *text)
{
	list->items = grow(list->items, list->count, sizeof(*list->items));
	list->items[list->count++] = xstrdup(text);
}

void string_list_release(struct string_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i]);
	free(list->items);
	*list = (struct string_list){};
}

int string_list_split(struct string_list *items, const char *list)
{
	char *copy = xstrdup(list), *rest = copy;
	size_t before = items->count;

	while (rest) {
		const char *item = strsep(&rest, ", \t\r\n");

		if (*item)
			string_list_add(items, item);
	}
	free(copy);
	if (items->count > LIST_MAX_ITEMS)
		return fail("a list takes at most %d items", LIST_MAX_ITEMS);
	return items->count > before ? 0 : fail("the list is empty");
}

/* The index of @id, or where it should be inserted. */
static size_t id_position(const struct id_list *list, uint32_t id)
{
	size_t low = 0, high = list->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (list->items[middle] < id)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool id_list_has(const struct id_list *list, uint32_t id)
{
	size_t at = id_position(list, id);

	return at < list->count && list->items[at] == id;
}

void id_list_add(struct id_list *list, uint32_t id)
{
	size_t at = id_position(list, id);

	if (id_list_has(list, id))
		return;
	list->items = grow(list->items, list->count, sizeof(id));
	memmove(list->items + at + 1, list->items + at, (list->count++ - at) * sizeof(id));
	list->items[at] = id;
}
