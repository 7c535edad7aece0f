// SPDX-License-Identifier: GPL-2.0
#include "format/waiting.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "format/json.h"
#include "format/layout.h"
#include "format/summary.h"
#include "model/chain.h"
#include "model/type.h"
#include "util/error.h"

/* Every waiter prints its own chain, so limit their length to keep the report small. */
#define MAX_HOPS 16

#define MARGIN		"             "
#define FRAME_INDENT	((int)strlen(MARGIN) + 4)

struct waiter_list {
	const struct snapshot *snapshot;
	const struct view_spec *spec;
	const struct chain_link **links;	/* the lock waits that pass the filters */
	const struct waiter **blocked;		/* the blocked waits that do */
	struct string_list notes;
	size_t count;
	size_t shown;
	size_t blocked_count;
	size_t blocked_shown;
	size_t deadlocks;			/* the cycles that they are in or blocked by */
};

/* The chain of holders that block a waiter, nearest first. A cycle is followed only once. */
struct hops {
	const struct actor *items[MAX_HOPS];
	size_t count;
	bool cut;
};

static struct hops hops_behind(const struct chain_link *first)
{
	const struct chain_link *link = first;
	struct hops hops = {};
	bool in_cycle = false;

	for (; link && !(in_cycle && link == first->last); link = link->next) {
		if (hops.count == MAX_HOPS) {
			hops.cut = true;
			break;
		}
		hops.items[hops.count++] = &link->waiter->key.holder;
		in_cycle = link->cycle;
	}
	return hops;
}

/* The waiter as a row that is ready to be shown. */
static struct row shown_row(const struct waiter_list *list, const struct waiter *waiter)
{
	struct row row = { .key = waiter->key, .types = BIT(waiter->key.type) };
	const struct stack *raw = waiter->key.stack;

	row.key.caller = stack_caller_frame(raw)->function;
	row.key.stack = view_stack(list->spec, raw);
	row.key.holder_stack = view_stack(list->spec, waiter->key.holder_stack);
	return row;
}

static void print_actor(FILE *out, const char *before, const struct actor *actor)
{
	fprintf(out, "%s%s", before, actor->name);
	if (actor->id)
		fprintf(out, " (%" PRIu32 ")", actor->id);
}

static void print_chain(FILE *out, const struct chain_link *link)
{
	struct hops hops = hops_behind(link);

	print_actor(out, link->cycle ? MARGIN "DEADLOCK: " :
			 link->last->cycle ? MARGIN "behind a deadlock: " : MARGIN "chain: ",
		    &link->waiter->key.task);
	for (size_t i = 0; i < hops.count; i++)
		print_actor(out, " -> ", hops.items[i]);
	fputs(hops.cut ? " -> ...\n" : "\n", out);
}

static void print_waiter(FILE *out, const struct waiter_list *list, const struct chain_link *link,
			 bool verbose)
{
	const struct waiter *waiter = link->waiter;
	struct row row = shown_row(list, waiter);
	char text[TEXT_SIZE];

	fprintf(out, "%11s", text_duration(text, waiter->age));
	print_actor(out, "  ", &row.key.task);
	fprintf(out, " waits for %s (%s", row.key.lock, type_name(row.key.type));
	if (verbose || !lock_is_exact(row.key.lock))
		fprintf(out, " at %s", row_text(&row, DIM_ADDRESS, text));
	fputs(")\n", out);
	layout_print_frames(out, FRAME_INDENT, row.key.stack);

	if (row.key.holder.kind == LOCKMON_ACTOR_UNKNOWN)
		fputs(MARGIN "holder unknown", out);
	else
		print_actor(out, MARGIN "held by ", &row.key.holder);
	if (waiter->holder_state)
		fprintf(out, ", state %s", waiter->holder_state);
	fputc('\n', out);
	layout_print_frames(out, FRAME_INDENT, row.key.holder_stack);
	if (link->next)
		print_chain(out, link);
}

static void print_blocked(FILE *out, const struct waiter_list *list, const struct waiter *waiter)
{
	struct row row = shown_row(list, waiter);
	char text[TEXT_SIZE];

	fprintf(out, "%11s", text_duration(text, waiter->age));
	print_actor(out, "  ", &row.key.task);
	fprintf(out, " is blocked (%s)\n", type_name(row.key.type));
	layout_print_frames(out, FRAME_INDENT, row.key.stack);
}

static void print_table(FILE *out, const struct waiter_list *list, const struct style *style)
{
	if (!style->quiet) {
		fprintf(out, "%zu wait%s in progress", list->count, list->count == 1 ? "" : "s");
		if (list->deadlocks)
			fprintf(out, ", %zu deadlock%s", list->deadlocks,
				list->deadlocks == 1 ? "" : "s");
		if (list->blocked_count)
			fprintf(out, ", and %zu task%s blocked on other things", list->blocked_count,
				plural(list->blocked_count));
		if (list->shown < list->count || list->blocked_shown < list->blocked_count)
			fprintf(out, "; showing the oldest %zu", list->spec->limit);
		fputc('\n', out);
		summary_print_origin(out, 0, list->snapshot, &list->notes);
	}
	for (size_t i = 0; i < list->shown; i++) {
		if (i || !style->quiet)
			fputc('\n', out);
		print_waiter(out, list, list->links[i], style->verbose);
	}
	for (size_t i = 0; i < list->blocked_shown; i++) {
		if (i || list->shown || !style->quiet)
			fputc('\n', out);
		print_blocked(out, list, list->blocked[i]);
	}
}

static json_t *waiter_object(const struct waiter_list *list, const struct chain_link *link)
{
	struct row row = shown_row(list, link->waiter);
	struct hops hops = hops_behind(link);
	json_t *object, *chain = json_array();
	struct dim_list by = {};

	dim_list_add_set(&by,
			 dims_default() | dims_with_flag(DIM_OF_EVERY_WAITER) | BIT(DIM_CALLER));
	for (size_t i = 0; i < hops.count; i++)
		json_array_append_new(chain, json_pack("{s:s, s:I}", "task", hops.items[i]->name,
						       "tid", (json_int_t)hops.items[i]->id));
	object = json_pack("{s:I, s:b, s:b}", "age_ns", (json_int_t)link->waiter->age,
			   "deadlock", link->cycle != 0,
			   "behind_deadlock", !link->cycle && link->last->cycle);
	json_set_dims(object, &row, &by);
	json_object_set_new(object, "holder_state",
			    json_string(link->waiter->holder_state ?: name_unknown));
	json_object_set_new(object, "chain", chain);
	return object;
}

static json_t *blocked_object(const struct waiter_list *list, const struct waiter *waiter)
{
	json_t *object = json_pack("{s:I}", "age_ns", (json_int_t)waiter->age);
	struct row row = shown_row(list, waiter);
	struct dim_list by = {};

	row.key.lock = NULL;
	dim_list_add_set(&by, BIT(DIM_CALLER) | BIT(DIM_STACK) | BIT(DIM_TASK) | BIT(DIM_PROCESS) |
			 BIT(DIM_CGROUP) | BIT(DIM_CPU));
	json_set_dims(object, &row, &by);
	return object;
}

static void print_json(FILE *out, const struct waiter_list *list)
{
	const struct snapshot *snapshot = list->snapshot;

	json_put_open(out, json_pack("{s:I, s:I, s:I, s:I, s:o, s:o}",
				     "duration_ns", (json_int_t)snapshot->duration,
				     "count", (json_int_t)list->count,
				     "deadlocks", (json_int_t)list->deadlocks,
				     "lost", (json_int_t)snapshot_lost(snapshot),
				     "uncovered", json_types(snapshot->uncovered),
				     "notes", json_strings(&list->notes)));
	fputs(",\"waiters\":[", out);
	for (size_t i = 0; i < list->shown; i++) {
		if (i)
			fputc(',', out);
		json_put(out, waiter_object(list, list->links[i]));
	}
	if (!(snapshot_types(snapshot) & TYPES_BLOCKED)) {
		fputs("],\"blocked\":null}\n", out);
		return;
	}
	fputs("],\"blocked\":[", out);
	for (size_t i = 0; i < list->blocked_shown; i++) {
		if (i)
			fputc(',', out);
		json_put(out, blocked_object(list, list->blocked[i]));
	}
	fputs("]}\n", out);
}

static void choose(struct waiter_list *list, const struct chain_link *links)
{
	const struct view_spec *spec = list->spec;
	const struct snapshot *snapshot = list->snapshot;
	size_t count = snapshot->waiter_count + snapshot->other_waiter_count;
	bool *counted = xcalloc(count + 1, sizeof(*counted));

	list->links = xcalloc(count + 1, sizeof(const struct chain_link *));
	list->blocked = xcalloc(count + 1, sizeof(const struct waiter *));
	for (const struct chain_link *link = links; link < links + count; link++) {
		size_t cycle = link->last->cycle;

		if (link->waiter >= snapshot->waiters + snapshot->waiter_count)
			continue;
		if (type_is_blocked(link->waiter->key.type)) {
			list->blocked[list->blocked_count++] = link->waiter;
			continue;
		}
		list->links[list->count++] = link;
		list->deadlocks += cycle && !counted[cycle];
		counted[cycle] = true;
	}
	list->shown = MIN(spec->limit ?: SIZE_MAX, list->count);
	list->blocked_shown = MIN(spec->limit ?: SIZE_MAX, list->blocked_count);
	free(counted);
}

int waiting_print(FILE *out, const struct snapshot *snapshot, const struct view_spec *spec,
		  const struct style *style, bool json)
{
	struct waiter_list list = { .snapshot = snapshot, .spec = spec };
	struct chain_link *links;

	if (snapshot->origin.merged > 1)
		return fail("--waiting takes one snapshot, since waits seen at different moments cannot be linked into chains");
	if (!snapshot->has_waiters)
		return fail("the snapshot does not list the waits that were in progress");
	notes_on_snapshot(&list.notes, snapshot);
	links = chain_build(snapshot);
	choose(&list, links);
	if (json)
		print_json(out, &list);
	else
		print_table(out, &list, style);
	free(list.blocked);
	free(list.links);
	free(links);
	string_list_release(&list.notes);
	return 0;
}
