// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "model/culprit.h"
#include "model/stall.h"
#include "top/state.h"

#define STALL_SHOWN_NS (60 * NSEC_PER_SEC)

void top_init(struct top *top, const struct view_spec *spec, const struct column_list *figures)
{
	*top = (struct top){ .spec = *spec, .figures = figures->count ? *figures : top_columns };
	top->spec.limit = 0;
	column_list_add(&top->figures, spec->sort);
}

static void row_list_release(struct row_list *list)
{
	view_release(&list->view);
	free(list->rows);
	*list = (struct row_list){};
}

static void forget_shown(struct top *top)
{
	row_list_release(&top->list);
	row_list_release(&top->parts);
	free(top->waiters);
	top->waiters = NULL;
	top->waiter_count = 0;
	top->opened = NULL;
}

void top_release(struct top *top)
{
	forget_shown(top);
	snapshot_release(&top->snapshot);
	free(top->fault);
}

enum dim tab_dim(enum tab tab)
{
	static const enum dim dims[TAB_COUNT] = { DIM_CALLER, DIM_STACK, DIM_HOLDER, DIM_TYPE };

	return dims[tab];
}

bool top_keeps(const struct top *top, enum dim dim)
{
	return !(dims_stored_for(BIT(dim)) & ~(top->snapshot.dims | BIT(DIM_TYPE)));
}

static void add_grouping(struct top *top, struct dim_list by)
{
	dim_list_add_shown(&by, top->snapshot.dims);
	for (size_t i = 0; i < top->grouping_count; i++)
		if (top->groupings[i].set == by.set)
			return;
	top->groupings[top->grouping_count++] = by;
}

/* Lists what 'g' cycles through: --by first, then each dimension of the snapshot but stacks. */
static void list_groupings(struct top *top)
{
	static const enum dim most_useful[] = {
		DIM_LOCK, DIM_CALLER, DIM_PROCESS, DIM_TASK, DIM_CGROUP, DIM_HOLDER,
	};
	struct dim_list offered = {};

	for (size_t i = 0; i < ARRAY_SIZE(most_useful); i++)
		dim_list_add(&offered, most_useful[i]);
	dim_list_add_set(&offered, ~(dims_of_kind(DIM_IS_STACK) | BIT(DIM_TYPE)));
	dim_list_add(&offered, DIM_TYPE);

	if (top->spec.by.count)
		add_grouping(top, top->spec.by);
	for (size_t i = 0; i < offered.count; i++) {
		struct dim_list by = {};

		dim_list_add(&by, offered.items[i]);
		if (top_keeps(top, offered.items[i]))
			add_grouping(top, by);
	}
}

static bool stack_mentions(const struct stack *stack, const char *search)
{
	for (size_t i = 0; stack && i < stack->depth; i++)
		if (strcasestr(stack->frames[i]->text, search))
			return true;
	return false;
}

static bool row_mentions(const struct row *row, uint32_t dims, const char *search)
{
	char buffer[TEXT_SIZE];

	for (unsigned int dim = 0; *search && dim < DIM_COUNT; dim++) {
		if (dims & BIT(dim) && (strcasestr(row_text(row, dim, buffer), search) ||
					stack_mentions(row_stack(row, dim), search)))
			return true;
	}
	return !*search;
}

static bool is_chosen(const struct top *top, const struct row *row)
{
	uint32_t dims = top->groupings[top->grouping].set;
	struct row_key key = row->key, chosen = top->chosen.key;

	key_project(&key, dims);
	key_project(&chosen, dims);
	return !memcmp(&key, &chosen, sizeof(key));
}

static bool is_found(const struct top *top, const struct row *row)
{
	return row_mentions(row, top->groupings[top->grouping].set | BIT(DIM_TYPE), top->search);
}

static void row_list_build(struct row_list *list, const struct top *top, const struct dim_list *by,
			   bool (*wanted)(const struct top *top, const struct row *row))
{
	const struct row_table *table = &list->view.table;
	struct view_spec spec = top->spec;

	spec.by = *by;
	view_build(&list->view, &top->snapshot, &spec);
	list->rows = xcalloc(table->count, sizeof(const struct row *));
	for (size_t i = 0; i < table->count; i++)
		if (wanted(top, table->rows[i]))
			list->rows[list->count++] = table->rows[i];
}

void top_select(struct top *top, size_t index)
{
	top->selected = top->list.count ? MIN(index, top->list.count - 1) : 0;
	if (top->list.count)
		top->chosen = (struct row){ .key = top->list.rows[top->selected]->key };
}

/* Keeps the same row selected as rows move. A selection on the first line stays there instead. */
static void follow_selection(struct top *top)
{
	bool open = top->pane == PANE_ROW;

	for (size_t i = 0; (open || top->selected) && i < top->list.count; i++) {
		if (is_chosen(top, top->list.rows[i])) {
			top->selected = i;
			top->opened = open ? top->list.rows[i] : NULL;
			return;
		}
	}
	if (!open)
		top_select(top, top->selected);
}

static void list_parts(struct top *top)
{
	struct dim_list by = top->groupings[top->grouping];

	if (!top->opened || !top_keeps(top, tab_dim(top->tab)))
		return;
	if (top_keeps(top, DIM_LOCK))
		dim_list_add(&by, DIM_LOCK);
	dim_list_add(&by, tab_dim(top->tab));
	if (top->tab == TAB_HOLDERS && top_keeps(top, DIM_HOLDER_STACK))
		dim_list_add(&by, DIM_HOLDER_STACK);
	row_list_build(&top->parts, top, &by, is_chosen);
}

static int oldest_first(const void *left, const void *right)
{
	const struct waiter *const *a = left, *const *b = right;

	return ((*a)->age < (*b)->age) - ((*a)->age > (*b)->age);
}

static void list_waiters(struct top *top)
{
	const uint32_t searched = BIT(DIM_LOCK) | BIT(DIM_TYPE) | BIT(DIM_STACK) | BIT(DIM_TASK) |
				  BIT(DIM_PROCESS) | BIT(DIM_CGROUP) | BIT(DIM_HOLDER);

	top->waiters = xcalloc(top->snapshot.waiter_count, sizeof(const struct waiter *));
	for (size_t i = 0; i < top->snapshot.waiter_count; i++) {
		const struct waiter *waiter = &top->snapshot.waiters[i];
		struct row row = { .key = waiter->key };

		if (top->spec.without_types & BIT(row.key.type) && !waiter_is_stuck(waiter))
			continue;
		if (row_mentions(&row, searched, top->search))
			top->waiters[top->waiter_count++] = waiter;
	}
	qsort(top->waiters, top->waiter_count, sizeof(const struct waiter *), oldest_first);
}

void top_update(struct top *top)
{
	forget_shown(top);
	if (!top->has_snapshot)
		return;
	row_list_build(&top->list, top, &top->groupings[top->grouping], is_found);
	follow_selection(top);
	list_parts(top);
	list_waiters(top);
}

/* An interval is too short a time in which to read about a stall, so it stays for longer. */
static void choose_stall(struct top *top)
{
	const struct stalls *stalls = &top->snapshot.stalls;

	if (stall_end(&top->stall) + STALL_SHOWN_NS < top->snapshot.origin.started)
		top->stall = (struct stall){};
	for (size_t i = 0; i < stalls->count; i++) {
		if (stalls->items[i].duration >= top->stall.duration)
			top->stall = stalls->items[i];
	}
}

void top_show(struct top *top, struct snapshot *snapshot)
{
	if (top->paused && top->has_snapshot) {
		snapshot_release(snapshot);
		return;
	}
	forget_shown(top);
	snapshot_release(&top->snapshot);
	top->snapshot = *snapshot;
	choose_stall(top);
	if (!top->has_snapshot)
		list_groupings(top);
	top->has_snapshot = true;
	top_update(top);
}
