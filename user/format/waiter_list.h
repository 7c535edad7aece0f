/* SPDX-License-Identifier: GPL-2.0 */
/* The waits in progress that pass the filters, ready to be printed by --waiting. */
#ifndef LOCKMON_FORMAT_WAITER_LIST_H
#define LOCKMON_FORMAT_WAITER_LIST_H

#include "format/format.h"
#include "model/culprit.h"

/* Waits, oldest first. */
struct links {
	const struct chain_link **items;
	size_t count;
};

struct waiter_list {
	const struct snapshot *snapshot;
	const struct view_spec *spec;
	struct culprits culprits;
	struct links locks;
	struct links blocked;
	size_t deadlocks;	/* the cycles that they are in, or are behind */
	struct string_list notes;
};

void waiter_list_print_table(FILE *out, const struct waiter_list *list, const struct style *style);
void waiter_list_print_json(FILE *out, const struct waiter_list *list);

#endif
