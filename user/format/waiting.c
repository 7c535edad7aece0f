// SPDX-License-Identifier: GPL-2.0
#include "format/waiting.h"

#include <inttypes.h>
#include <stdlib.h>

#include "format/json.h"
#include "model/chain.h"
#include "model/type.h"
#include "util/error.h"

/* Each waiter shows its own chain, so a long one must be cut. */
#define MAX_HOPS 16

/* A waiter has these whatever its capture keeps. */
#define WAITER_DIMS (BIT(DIM_TYPE) | BIT(DIM_ADDRESS) | BIT(DIM_TASK) | BIT(DIM_PROCESS) | \
		     BIT(DIM_CPU) | BIT(DIM_HOLDER) | BIT(DIM_HOLDER_STACK))

#define MARGIN "             "

struct listing {
	const struct snapshot *snapshot;
	const struct view_spec *spec;
	const struct chain_link **links;	/* that pass the filter */
	size_t count;
	size_t shown;
	size_t deadlocks;			/* that those are in, or behind */
};

/* The holders behind a waiter, nearest first. Once round is enough for a cycle. */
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
static struct row shown_row(const struct listing *listing, const struct waiter *waiter)
{
	struct row row = { .key = waiter->key, .types = BIT(waiter->key.type) };
	const struct stack *raw = waiter->key.stack;

	row.key.caller = stack_caller_frame(raw)->function;
	row.key.stack = view_stack(listing->spec, raw);
	row.key.holder_stack = view_stack(listing->spec, waiter->key.holder_stack);
	return row;
}

static void print_actor(FILE *out, const char *before, const struct actor *actor)
{
	fprintf(out, "%s%s", before, actor->name);
	if (actor->id)
		fprintf(out, " (%" PRIu32 ")", actor->id);
}

static void print_stack(FILE *out, const struct stack *stack)
{
	for (size_t i = 0; i < stack->depth; i++)
		fprintf(out, MARGIN "    %s\n", stack->frames[i]->text);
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

static void print_waiter(FILE *out, const struct listing *listing, const struct chain_link *link,
			 bool verbose)
{
	const struct waiter *waiter = link->waiter;
	struct row row = shown_row(listing, waiter);
	char text[TEXT_SIZE];

	fprintf(out, "%11s", text_duration(text, waiter->age));
	print_actor(out, "  ", &row.key.task);
	fprintf(out, " waits for %s (%s", row.key.lock, type_name(row.key.type));
	if (verbose || !lock_is_exact(row.key.lock))
		fprintf(out, " at %s", row_text(&row, DIM_ADDRESS, text));
	fputs(")\n", out);
	print_stack(out, row.key.stack);

	if (row.key.holder.kind == LOCKMON_ACTOR_UNKNOWN)
		fputs(MARGIN "holder unknown", out);
	else
		print_actor(out, MARGIN "held by ", &row.key.holder);
	if (waiter->holder_state)
		fprintf(out, ", state %s", waiter->holder_state);
	fputc('\n', out);
	print_stack(out, row.key.holder_stack);
	if (link->next)
		print_chain(out, link);
}

static void print_table(FILE *out, const struct listing *listing, const struct style *style)
{
	const struct snapshot *snapshot = listing->snapshot;
	char types[TYPES_TEXT_SIZE];

	if (!style->quiet) {
		fprintf(out, "%zu wait%s in progress", listing->count, listing->count == 1 ? "" : "s");
		if (listing->deadlocks)
			fprintf(out, ", %zu deadlock%s", listing->deadlocks,
				listing->deadlocks == 1 ? "" : "s");
		if (listing->shown < listing->count)
			fprintf(out, "; showing the oldest %zu", listing->shown);
		fputc('\n', out);
	}
	for (size_t i = 0; i < listing->shown; i++) {
		if (i || !style->quiet)
			fputc('\n', out);
		print_waiter(out, listing, listing->links[i], style->verbose);
	}
	if (style->quiet)
		return;
	if (snapshot_lost(snapshot))
		fprintf(out, "\nThe capture lost %" PRIu64 " waits, so some may be missing.\n",
			snapshot_lost(snapshot));
	if (snapshot->uncovered)
		fprintf(out, "\nNot covered: %s.\n", types_list(types, snapshot->uncovered));
}

static json_t *waiter_object(const struct listing *listing, const struct chain_link *link)
{
	static const enum dim order[] = {
		DIM_TASK, DIM_PROCESS, DIM_LOCK, DIM_ADDRESS, DIM_CPU, DIM_CGROUP, DIM_CALLER,
		DIM_STACK, DIM_HOLDER, DIM_HOLDER_STACK,
	};
	struct row row = shown_row(listing, link->waiter);
	struct hops hops = hops_behind(link);
	json_t *object, *chain = json_array();
	struct dim_list by = {};

	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		dim_list_add(&by, order[i]);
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

static void print_json(FILE *out, const struct listing *listing)
{
	const struct snapshot *snapshot = listing->snapshot;

	json_put_open(out, json_pack("{s:I, s:I, s:I, s:I, s:o}",
				     "duration_ns", (json_int_t)snapshot->duration,
				     "count", (json_int_t)listing->count,
				     "deadlocks", (json_int_t)listing->deadlocks,
				     "lost", (json_int_t)snapshot_lost(snapshot),
				     "uncovered", json_types(snapshot->uncovered)));
	fputs(",\"waiters\":[", out);
	for (size_t i = 0; i < listing->shown; i++) {
		if (i)
			fputc(',', out);
		json_put(out, waiter_object(listing, listing->links[i]));
	}
	fputs("]}\n", out);
}

static struct row_filter *waiter_filter(const struct snapshot *snapshot, const struct filter *filter)
{
	struct snapshot wider = *snapshot;

	/* The rows cannot vouch for a name in a dimension that they lack. */
	for (uint32_t left = filter ? filter_given(filter) : 0; left; left &= left - 1)
		if (filter_dims(filter, left & -left) & ~snapshot->dims)
			wider.checked |= left & -left;
	wider.dims |= WAITER_DIMS;
	return row_filter_new(filter, &wider);
}

static void choose(struct listing *listing, const struct chain_link *links, struct row_filter *filtering)
{
	const struct view_spec *spec = listing->spec;
	size_t count = listing->snapshot->waiter_count;
	bool *counted = xcalloc(count + 1, sizeof(*counted));

	listing->links = xcalloc(count + 1, sizeof(const struct chain_link *));
	for (const struct chain_link *link = links; link < links + count; link++) {
		size_t cycle = link->last->cycle;

		if (!row_filter_waiter(filtering, link->waiter))
			continue;
		listing->links[listing->count++] = link;
		listing->deadlocks += cycle && !counted[cycle];
		counted[cycle] = true;
	}
	listing->shown = spec->limit ? MIN(spec->limit, listing->count) : listing->count;
	free(counted);
}

int waiting_print(FILE *out, const struct snapshot *snapshot, const struct view_spec *spec,
		  const struct style *style, bool json)
{
	struct listing listing = { .snapshot = snapshot, .spec = spec };
	struct chain_link *links;
	struct row_filter *filtering;

	if (!snapshot->has_waiters)
		return fail("the snapshot does not list the waits that were in progress");
	if (snapshot->origin.merged > 1)
		return fail("--waiting takes one snapshot: tasks of different moments form no chains");
	filtering = waiter_filter(snapshot, spec->filter);
	if (!filtering)
		return -1;
	links = chain_build(snapshot);
	choose(&listing, links, filtering);
	if (json)
		print_json(out, &listing);
	else
		print_table(out, &listing, style);
	free(listing.links);
	free(links);
	row_filter_free(filtering);
	return 0;
}
