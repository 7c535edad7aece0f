/* SPDX-License-Identifier: GPL-2.0 */
/* Lists of ids and strings, such as follow a flag. A zeroed list is empty. */
#ifndef LOCKMON_UTIL_LIST_H
#define LOCKMON_UTIL_LIST_H

#include "uapi/lockmon.h"
#include "util/util.h"

#define LIST_MAX_ITEMS LOCKMON_MAX_IDS

/* Sorted, without repeats. */
struct id_list {
	uint32_t *items;
	size_t count;
};

/* The list owns its strings. They are stored as given, and not sanitized. */
struct string_list {
	char **items;
	size_t count;
};

void id_list_add(struct id_list *list, uint32_t id);
bool id_list_has(const struct id_list *list, uint32_t id);

void string_list_add(struct string_list *list, const char *text);
void string_list_release(struct string_list *list);

/*
 * Splits @list at commas and white space, and appends the items to @items. Fails if there
 * are none, or too many.
 */
int string_list_split(struct string_list *items, const char *list);

#endif
