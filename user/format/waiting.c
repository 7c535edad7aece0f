// SPDX-License-Identifier: GPL-2.0
#include "format/waiting.h"

#include <stdlib.h>

#include "format/waiter_list.h"
#include "model/notes.h"
#include "model/type.h"
#include "util/error.h"

static void sort_out(struct waiter_list *list)
{
	const struct culprits *culprits = &list->culprits;

	for (size_t i = 0; i < culprits->link_count; i++) {
		const struct chain_link *link = &culprits->links[i];
		struct links *links = type_is_blocked(link->waiter->key.type) ? &list->blocked :
										&list->locks;

		if (!link_is_shown(list->snapshot, link))
			continue;
		links->items = grow(links->items, links->count, sizeof(link));
		links->items[links->count++] = link;
	}
	for (size_t i = 0; i < culprits->count; i++)
		list->deadlocks += culprits->items[i].deadlock;
}

int waiting_print(FILE *out, const struct snapshot *snapshot, const struct view_spec *spec,
		  const struct style *style, bool json)
{
	struct waiter_list list = { .snapshot = snapshot, .spec = spec };

	if (snapshot->origin.merged > 1)
		return fail("--waiting takes one snapshot, since waits seen at different moments cannot be linked into chains");
	if (!snapshot->has_waiters)
		return fail("the snapshot does not list the waits that were in progress");
	notes_on_snapshot(&list.notes, snapshot);
	culprits_find(&list.culprits, snapshot, false);
	sort_out(&list);
	if (json)
		waiter_list_print_json(out, &list);
	else
		waiter_list_print_table(out, &list, style);
	free(list.blocked.items);
	free(list.locks.items);
	culprits_release(&list.culprits);
	string_list_release(&list.notes);
	return 0;
}
