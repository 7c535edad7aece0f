// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "format/path.h"
#include "model/type.h"

/* These have fixed positions in a path. Any other dimension goes at its root. */
#define PLACED_DIMS (BIT(DIM_LOCK) | BIT(DIM_ADDRESS) | BIT(DIM_TYPE) | BIT(DIM_CALLER) | \
		     BIT(DIM_STACK) | BIT(DIM_HOLDER) | BIT(DIM_HOLDER_STACK) | BIT(DIM_USER_STACK))

static void add_step(struct path *path, enum step_kind kind, const char *name)
{
	path->steps[path->length++] = (struct step){ .name = name, .kind = kind };
}

static void add_frames(struct path *path, enum step_kind kind, const struct stack *stack)
{
	if (!stack)
		return;
	if (!stack->depth)
		add_step(path, kind, name_unknown);
	if (stack->truncated)
		add_step(path, kind, intern("[truncated]"));
	for (size_t i = stack->depth; i--;) {
		const struct frame *frame = stack->frames[i];

		add_step(path, frame->user && kind == STEP_KERNEL ? STEP_USER : kind,
			 function_name(frame));
	}
}

static void add_groups(struct path *path, const struct row *row, uint32_t by)
{
	static const enum dim order[] = { DIM_CGROUP, DIM_PROCESS, DIM_TASK };
	struct dim_list groups = {};
	char buffer[TEXT_SIZE];

	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		dim_list_add_set(&groups, by & BIT(order[i]));
	dim_list_add_set(&groups, by & ~PLACED_DIMS);
	for (size_t i = 0; i < groups.count; i++) {
		const struct dim_info *dim = &dim_table[groups.items[i]];
		const char *text = row_text(row, groups.items[i], buffer);

		/* A number means nothing without its name. */
		add_step(path, STEP_GROUP,
			 dim->kind == DIM_IS_NUMBER ? intern_format("%s %s", dim->name, text) :
						      text);
	}
}

static void add_lock(struct path *path, const struct row *row, uint32_t by)
{
	char buffer[TEXT_SIZE];

	if (by & BIT(DIM_TYPE))
		add_step(path, STEP_LOCK,
			 intern_format("%s (%s)", row->key.lock, type_name(row->key.type)));
	else
		add_step(path, STEP_LOCK, row->key.lock);
	if (by & BIT(DIM_ADDRESS))
		add_step(path, STEP_LOCK, intern(row_text(row, DIM_ADDRESS, buffer)));
}

static size_t depth_of(const struct stack *stack)
{
	return stack ? stack->depth : 0;
}

static struct path path_of(const struct row *row, uint32_t by)
{
	const struct row_key *key = &row->key;
	size_t room = 2 * DIM_COUNT + depth_of(key->stack) + depth_of(key->user_stack) +
		      depth_of(key->holder_stack);
	struct path path = {
		.steps = xreallocarray(NULL, room, sizeof(*path.steps)),
		.waits = { tally_count(&row->tally), tally_total(&row->tally) },
	};

	add_groups(&path, row, by);
	add_frames(&path, STEP_USER, key->user_stack);
	add_frames(&path, STEP_KERNEL, key->stack);
	if (key->caller && !key->stack)
		add_step(&path, STEP_KERNEL, function_name(key->caller));
	add_lock(&path, row, by);
	/* Add brackets, or a name that ends in a number could be parsed as the line's weight. */
	if (by & BIT(DIM_HOLDER))
		add_step(&path, STEP_HOLDER, intern_format("[held by %s]", key->holder.name));
	add_frames(&path, STEP_HOLDER, key->holder_stack);
	return path;
}

static int compare_paths(const void *left, const void *right)
{
	const struct path *a = left, *b = right;

	for (size_t i = 0; i < MIN(a->length, b->length); i++) {
		const struct step *x = &a->steps[i], *y = &b->steps[i];

		if (x->name != y->name)
			return strcmp(x->name, y->name);
		if (x->kind != y->kind)
			return x->kind < y->kind ? -1 : 1;
	}
	return (a->length > b->length) - (a->length < b->length);
}

void paths_build(struct path_list *paths, const struct view *view)
{
	struct path *items = xcalloc(view->shown + 1, sizeof(*items));
	size_t count = 0;

	for (size_t i = 0; i < view->shown; i++)
		items[i] = path_of(view->table.rows[i], view->spec.by.set);
	qsort(items, view->shown, sizeof(*items), compare_paths);

	for (size_t i = 0; i < view->shown; i++) {
		struct amount *sum;

		if (!count || compare_paths(&items[count - 1], &items[i])) {
			items[count++] = items[i];
			continue;
		}
		sum = &items[count - 1].waits;
		sum->count = capped_sum(sum->count, items[i].waits.count);
		sum->total = capped_sum(sum->total, items[i].waits.total);
		free(items[i].steps);
	}
	*paths = (struct path_list){ .items = items, .count = count };
}

void paths_release(struct path_list *paths)
{
	for (size_t i = 0; i < paths->count; i++)
		free(paths->items[i].steps);
	free(paths->items);
}
