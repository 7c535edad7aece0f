// SPDX-License-Identifier: GPL-2.0
/* The list of waits in progress, as text: each culprit once, and then its victims in groups. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "format/culprit.h"
#include "format/layout.h"
#include "format/summary.h"
#include "format/waiter_list.h"
#include "model/type.h"

#define FRAME_INDENT	8
/* Without -v, a group names this many of its tasks. */
#define NAMED_TASKS	4

/* Tasks that wait for one lock in one place. */
struct group {
	struct kind_of_wait {
		const char *lock;
		const struct stack *stack;
		uint64_t address;
		uint64_t type;
	} kind;
	struct links links;
};

static bool is_of_kind(const void *item, const void *kind)
{
	return !memcmp(&((const struct group *)item)->kind, kind, sizeof(struct kind_of_wait));
}

static void print_actor(FILE *out, const char *before, const struct actor *actor)
{
	fprintf(out, "%s%s", before, actor->name);
	if (actor->id)
		fprintf(out, " (%" PRIu32 ")", actor->id);
}

static void print_lock(FILE *out, const struct waiter *waiter, bool verbose)
{
	const struct row row = { .key = waiter->key };
	char *lock = waiter_lock_text(waiter), text[TEXT_SIZE];

	fprintf(out, "for %s (%s", lock, type_name(row.key.type));
	if (row.key.address && (verbose || !lock_is_exact(row.key.lock)))
		fprintf(out, " at %s", row_text(&row, DIM_ADDRESS, text));
	fputc(')', out);
	if (row.key.holder.kind != LOCKMON_ACTOR_UNKNOWN)
		print_actor(out, row.key.holder.probable ? ", probably held by " : ", held by ",
			    &row.key.holder);
	free(lock);
}

static void print_group(FILE *out, const struct group *group, bool verbose)
{
	const struct waiter *oldest = group->links.items[0]->waiter;
	size_t count = group->links.count, named = verbose ? count : MIN(count, NAMED_TASKS);
	char text[TEXT_SIZE];

	if (type_is_blocked(oldest->key.type)) {
		fprintf(out, "  %zu task%s blocked (%s)", count, count == 1 ? " is" : "s are",
			type_name(oldest->key.type));
	} else {
		fprintf(out, "  %zu task%s ", count, count == 1 ? " waits" : "s wait");
		print_lock(out, oldest, verbose);
	}
	fprintf(out, "\n    for %s%s", oldest->found ? "at least " : count > 1 ? "up to " : "",
		text_duration(text, oldest->age));
	for (size_t i = 0; i < named; i++)
		print_actor(out, i ? ", " : ": ", &group->links.items[i]->waiter->key.task);
	if (named < count)
		fprintf(out, " and %zu more", count - named);
	fputc('\n', out);
	layout_print_frames(out, FRAME_INDENT, group->kind.stack);
}

/* Prints up to *@room groups of @links, and takes them from it. Returns how many are left out. */
static size_t print_grouped(FILE *out, const struct waiter_list *list, struct links links,
			    size_t *room, bool verbose)
{
	struct group *groups = xcalloc(links.count + 1, sizeof(*groups)), *group;
	size_t count = 0, left_out = 0;
	struct hash_set index = {};

	for (size_t i = 0; i < links.count; i++) {
		const struct row_key *key = &links.items[i]->waiter->key;
		struct kind_of_wait kind = {
			key->lock, view_stack(list->spec, key->stack), key->address, key->type
		};
		uint64_t hash = hash_bytes(&kind, sizeof(kind));

		group = hash_find(&index, hash, is_of_kind, &kind);
		if (!group) {
			group = &groups[count++];
			group->kind = kind;
			hash_insert(&index, hash, group);
		}
		group->links.items = grow(group->links.items, group->links.count, sizeof(links.items[i]));
		group->links.items[group->links.count++] = links.items[i];
	}
	for (group = groups; group < groups + count; group++) {
		if (*room)
			print_group(out, group, verbose);
		else
			left_out += group->links.count;
		*room -= !!*room;
		free(group->links.items);
	}
	hash_release(&index);
	free(groups);
	return left_out;
}

static void print_heading(FILE *out, const struct waiter_list *list)
{
	fprintf(out, "%zu wait%s in progress", list->locks.count, plural(list->locks.count));
	if (list->deadlocks)
		fprintf(out, ", %zu deadlock%s", list->deadlocks, plural(list->deadlocks));
	if (list->blocked.count)
		fprintf(out, ", and %zu task%s blocked on other things", list->blocked.count,
			plural(list->blocked.count));
	fputc('\n', out);
	summary_print_origin(out, 0, list->snapshot, &list->notes);
}

static void print_culprit(FILE *out, const struct waiter_list *list, const struct culprit *culprit)
{
	char *lock;

	if (culprit->task.kind != LOCKMON_ACTOR_TASK) {
		lock = waiter_lock_text(culprit->waits_for);
		fprintf(out, "\nBehind %s:\n", lock);
		free(lock);
	} else if (culprit->deadlock) {
		print_actor(out, "\nIn or behind the deadlock of ", &culprit->task);
		fputs(":\n", out);
	} else {
		print_actor(out, "\nBehind ", &culprit->task);
		fputs(culprit->stack->depth ? ", which is in:\n" : ":\n", out);
		layout_print_frames(out, FRAME_INDENT, view_stack(list->spec, culprit->stack));
	}
}

void waiter_list_print_table(FILE *out, const struct waiter_list *list, const struct style *style)
{
	const struct culprit *first = list->culprits.items, *end = first + list->culprits.count;
	size_t room = list->spec->limit ?: SIZE_MAX, left_out = 0;

	for (const struct culprit *each = first; each < end && (size_t)(each - first) < room; each++) {
		char *line = culprit_line(each);

		fprintf(out, "%s\n", line);
		free(line);
	}
	if (!style->quiet)
		print_heading(out, list);
	for (const struct culprit *each = first; each < end; each++) {
		if (room)
			print_culprit(out, list, each);
		left_out += print_grouped(out, list, (struct links){ each->victims, each->victim_count },
					  &room, style->verbose);
	}
	if (list->blocked.count && room)
		fputs("\nBlocked, and not for a lock:\n", out);
	left_out += print_grouped(out, list, list->blocked, &room, style->verbose);
	if (left_out && !style->quiet)
		fprintf(out, "\n%zu more task%s not shown; -E sets how many groups are.\n", left_out,
			left_out == 1 ? " is" : "s are");
}
