// SPDX-License-Identifier: GPL-2.0
/* The list of waits in progress, in JSON. */
#include "format/culprit.h"
#include "format/json.h"
#include "format/waiter_list.h"
#include "model/type.h"

/* Every waiter has its own chain, so limit their length to keep the report small. */
#define MAX_HOPS 16

/* The holders that block a waiter, nearest first. A cycle is followed only once. */
static json_t *chain_json(const struct chain_link *first)
{
	json_t *chain = json_array();
	bool in_cycle = false;

	for (const struct chain_link *link = first;
	     link && !(in_cycle && link == first->last) && json_array_size(chain) < MAX_HOPS;
	     link = link->next) {
		const struct actor *holder = &link->waiter->key.holder;

		json_array_append_new(chain, json_pack("{s:s, s:I}", "task", holder->name,
						       "tid", (json_int_t)holder->id));
		in_cycle = link->cycle;
	}
	return chain;
}

static json_t *wait_json(const struct waiter_list *list, const struct chain_link *link)
{
	const struct waiter *waiter = link->waiter;
	json_t *object = json_pack("{s:I, s:b}", "age_ns", (json_int_t)waiter->age,
				   "age_is_lower_bound", waiter->found);
	struct row row = { .key = waiter->key, .types = BIT(waiter->key.type) };
	uint32_t dims = BIT(DIM_CALLER) | BIT(DIM_STACK) | BIT(DIM_TASK) | BIT(DIM_PROCESS) |
			BIT(DIM_CGROUP) | BIT(DIM_CPU);
	struct dim_list by = {};

	row.key.caller = stack_caller_frame(row.key.stack)->function;
	row.key.stack = view_stack(list->spec, row.key.stack);
	row.key.holder_stack = view_stack(list->spec, row.key.holder_stack);
	if (type_is_blocked(row.key.type)) {
		row.key.lock = NULL;
	} else {
		dims |= dims_default() | dims_with_flag(DIM_OF_EVERY_WAITER);
		json_set(object, "deadlock", json_boolean(link->cycle));
		json_set(object, "behind_deadlock", json_boolean(!link->cycle && link->last->cycle));
		json_set(object, "object", json_string(waiter->object));
		json_set(object, "chain", chain_json(link));
	}
	dim_list_add_set(&by, dims);
	json_set_dims(object, &row, &by);
	return object;
}

static void print_waits(FILE *out, const struct waiter_list *list, const struct links *links)
{
	fputc('[', out);
	for (size_t i = 0; i < MIN(links->count, list->spec->limit ?: SIZE_MAX); i++) {
		if (i)
			fputc(',', out);
		json_put(out, wait_json(list, links->items[i]));
	}
	fputc(']', out);
}

void waiter_list_print_json(FILE *out, const struct waiter_list *list)
{
	const struct snapshot *snapshot = list->snapshot;

	json_put_open(out, json_pack("{s:I, s:I, s:I, s:I, s:o, s:o, s:o}",
				     "duration_ns", (json_int_t)snapshot->duration,
				     "count", (json_int_t)list->locks.count,
				     "deadlocks", (json_int_t)list->deadlocks,
				     "lost", (json_int_t)snapshot_lost(snapshot),
				     "uncovered", json_types(snapshot->uncovered),
				     "notes", json_strings(&list->notes),
				     "culprits", culprits_json(&list->culprits, list->spec)));
	fputs(",\"waiters\":", out);
	print_waits(out, list, &list->locks);
	fputs(",\"blocked\":", out);
	if (list->blocked.count || snapshot_types(snapshot) & TYPES_BLOCKED)
		print_waits(out, list, &list->blocked);
	else
		fputs("null", out);
	fputs("}\n", out);
}
