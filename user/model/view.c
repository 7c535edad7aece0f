// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "model/type.h"
#include "model/view.h"

/* How many rows of blocked waits a report shows. */
#define BLOCKED_ROWS 5

struct builder {
	struct view *view;
	const struct stack **shown;	/* view_stack() of each stack, by serial */
	uint32_t dims;			/* of the view's keys */
	struct row_table names;		/* for by_id: worst.task is each id's last name */
	struct row_table locks;		/* by address: worst.task.name is its exact name */
	bool actor_ids;
};

struct rank {
	bool known;
	uint64_t value;
	uint64_t total;
	size_t arrival;
	struct row *row;
};

static const struct stack *slice(const struct stack *stack, size_t first, size_t depth,
				 bool by_name, bool truncated)
{
	const struct frame *frames[STACK_MAX_DEPTH];

	if (!by_name && depth == stack->depth && truncated == stack->truncated)
		return stack;
	for (size_t i = 0; i < depth; i++)
		frames[i] = by_name ? stack->frames[first + i]->function : stack->frames[first + i];
	return stack_intern_marked(frames, depth, truncated);
}

const struct stack *view_stack(const struct view_spec *spec, const struct stack *raw)
{
	size_t first, depth;

	if (!raw || raw == stack_other())
		return raw;
	first = spec->raw_stacks ? MIN(spec->stack_skip, raw->depth) : stack_caller(raw);
	depth = raw->depth - first;
	/* A stack that has as many frames as were asked for is not marked as cut short. */
	if (spec->max_stack && depth >= spec->max_stack)
		return slice(raw, first, spec->max_stack, spec->by_name, false);
	return slice(raw, first, depth, spec->by_name, raw->truncated);
}

static const struct stack *shown_stack(struct builder *builder, const struct stack *raw)
{
	if (!raw)
		return NULL;
	if (!builder->shown[raw->serial])
		builder->shown[raw->serial] = view_stack(&builder->view->spec, raw);
	return builder->shown[raw->serial];
}

static bool has_frames(const struct stack *stack)
{
	return stack && stack->depth && stack != stack_other();
}

static const struct stack *append_user_frames(const struct stack *kernel, const struct stack *user)
{
	const struct frame *frames[2 * STACK_MAX_DEPTH];

	if (!kernel || !has_frames(user))
		return kernel;
	memcpy(frames, kernel->frames, kernel->depth * sizeof(const struct frame *));
	memcpy(frames + kernel->depth, user->frames, user->depth * sizeof(const struct frame *));
	return stack_intern_marked(frames, kernel->depth + user->depth, kernel->truncated);
}

static const struct frame *caller_of(const struct view_spec *spec, const struct stack *raw)
{
	const struct frame *caller = stack_caller_frame(raw);

	return spec->call_sites && !spec->by_name ? caller : caller->function;
}

/* Turns "lock.llvm.12+0x8" into "lock+0x8", since the suffix changes between builds. */
static const char *lock_by_name(const char *lock)
{
	size_t base = symbol_base_length(lock);

	if (!lock[base] || *lock == '&')
		return lock;
	return intern_format("%.*s%s", (int)base, lock, strchrnul(lock + base, '+'));
}

static void remember_name(struct builder *builder, const struct actor *actor, uint64_t seen)
{
	struct row *entry = row_table_add(&builder->names,
					  &(struct row){ .key.task.id = actor->id });

	if (seen >= entry->tally.worst.began)
		entry->tally.worst = (struct worst){ .began = seen, .task = *actor };
}

/* A sleeping lock can have the same address as the spinlock inside it. */
static struct row instance_of(const struct row_key *key)
{
	return (struct row){ .key.address = key->address,
			     .key.type = key->type == LOCKMON_TYPE_SPINLOCK };
}

static void remember_lock(struct builder *builder, const struct row_key *key)
{
	struct row instance = instance_of(key);
	const char **name;

	if (!key->address || key->address == NUMBER_OTHER || !key->lock || !lock_is_exact(key->lock))
		return;
	name = &row_table_add(&builder->locks, &instance)->tally.worst.task.name;
	/* Two names mean that the memory was reused, and then neither can be passed on. */
	*name = !*name || *name == key->lock ? key->lock : name_unknown;
}

/* Some locks are named by their caller, and so only on some paths. Give the rest that name too. */
static const char *best_name(const struct builder *builder, const struct row_key *key)
{
	struct row instance = instance_of(key);
	const struct row *known = row_table_find(&builder->locks, &instance.key);

	if (!known || known->tally.worst.task.name == name_unknown)
		return key->lock;
	return known->tally.worst.task.name;
}

static void regroup_actor(const struct builder *builder, struct actor *actor)
{
	if (!builder->actor_ids)
		actor->id = 0;
	if (actor->id && builder->view->spec.by_id) {
		struct row_key key = { .task.id = actor->id };

		*actor = row_table_find(&builder->names, &key)->tally.worst.task;
	}
}

/* Turns a snapshot's row into the view's. */
static void regroup(struct builder *builder, struct row *row)
{
	const struct view_spec *spec = &builder->view->spec;
	struct row_key *key = &row->key;

	if (builder->dims & BIT(DIM_CALLER))
		key->caller = caller_of(spec, key->stack);
	if (builder->locks.count)
		key->lock = best_name(builder, key);
	if (key->lock && spec->by_name)
		key->lock = lock_by_name(key->lock);
	if (key->user_stack && spec->by_name)
		key->user_stack = slice(key->user_stack, 0, key->user_stack->depth, true, false);
	key->stack = shown_stack(builder, key->stack);
	if (!(builder->dims & BIT(DIM_USER_STACK)))
		key->stack = append_user_frames(key->stack, key->user_stack);
	key->holder_stack = shown_stack(builder, key->holder_stack);
	regroup_actor(builder, &key->task);
	regroup_actor(builder, &key->holder);
	if (!builder->actor_ids)
		key->process.id = 0;
	row->tally.worst.stack = key->stack;
	key->detail = LOCKMON_DETAIL_FULL;
	key->cache = NULL;
	key_project(key, builder->dims);
}

static void add_row(struct builder *builder, struct row row)
{
	struct view *view = builder->view;

	if (dims_lost_at(row.key.detail) & builder->dims)
		amount_add(&view->coarse, &row.tally);
	if (has_frames(row.key.user_stack))
		amount_add(&view->with_user_stack, &row.tally);
	regroup(builder, &row);
	row_table_add(&view->table, &row);
	tally_add(&view->sum, &row.tally);
}

static int compare_ranks(const void *first, const void *second)
{
	const struct rank *a = first, *b = second;

	if (a->known != b->known)
		return a->known ? -1 : 1;
	if (a->value != b->value)
		return a->value > b->value ? -1 : 1;
	if (a->total != b->total)
		return a->total > b->total ? -1 : 1;
	return a->arrival < b->arrival ? -1 : 1;
}

static void sort_rows(struct row_table *table, enum column column)
{
	struct rank *ranks = xcalloc(table->count, sizeof(*ranks));

	for (size_t i = 0; i < table->count; i++) {
		ranks[i].row = table->rows[i];
		ranks[i].known = column_value(column, &ranks[i].row->tally, &ranks[i].value);
		ranks[i].total = tally_total(&ranks[i].row->tally);
		ranks[i].arrival = i;
	}
	qsort(ranks, table->count, sizeof(*ranks), compare_ranks);
	for (size_t i = 0; i < table->count; i++)
		table->rows[i] = ranks[i].row;
	free(ranks);
}

static void write_notes(struct view *view)
{
	const struct snapshot *snapshot = view->snapshot;
	uint64_t total = tally_total(&view->sum);

	notes_on_snapshot(&view->notes, snapshot);
	if (view->coarse.count || view->coarse.total)
		notes_add(&view->notes,
			  "The table overflowed, so %" PRIu64 " wait%s (%.1f%% of the time) %s grouped as 'other'. Raise -M to see them.",
			  view->coarse.count, plural(view->coarse.count),
			  100 * fraction(view->coarse.total, total),
			  view->coarse.count == 1 ? "is" : "are");
	if (snapshot->dims & BIT(DIM_USER_STACK) && total)
		notes_add(&view->notes, "%.1f%% of the wait time has a user stack.",
			  100 * fraction(view->with_user_stack.total, total));
}

static struct builder builder_for(struct view *view)
{
	const struct snapshot *snapshot = view->snapshot;
	const struct view_spec *spec = &view->spec;
	struct builder builder = {
		.view = view,
		.shown = xcalloc(stack_serials(), sizeof(const struct stack *)),
		.dims = spec->by.set,
		.actor_ids = !spec->by_name && !snapshot->origin.mixed_hosts,
	};

	for (size_t i = 0; spec->by_id && i < snapshot->table.count; i++) {
		const struct row *row = snapshot->table.rows[i];

		remember_name(&builder, &row->key.task, row->tally.worst.began);
		remember_name(&builder, &row->key.holder, row->tally.worst.began);
	}
	for (size_t i = 0; spec->by.set & BIT(DIM_ADDRESS) && i < snapshot->table.count; i++)
		remember_lock(&builder, &snapshot->table.rows[i]->key);
	return builder;
}

static void build_rows(struct view *view, const struct snapshot *snapshot,
		       const struct view_spec *spec)
{
	struct builder builder;

	*view = (struct view){ .snapshot = snapshot, .spec = *spec };
	view->spec.by_name |= snapshot->origin.mixed_kernels;
	dim_list_add_shown(&view->spec.by, snapshot->dims);
	builder = builder_for(view);
	for (size_t i = 0; i < snapshot->table.count; i++) {
		struct row row;

		if (spec->without_types & BIT(snapshot->table.rows[i]->key.type))
			continue;
		row = *snapshot->table.rows[i];
		if (spec->without_sampled & BIT(row.key.type))
			row.tally.sampled = 0;
		if (row.key.type == LOCKMON_TYPE_MUTEX)
			row.tally.finished[PART_SPIN].total =
				capped_sum(row.tally.finished[PART_SPIN].total, row.tally.sampled);
		if (!tally_is_empty(&row.tally))
			add_row(&builder, row);
	}
	row_table_release(&builder.names);
	row_table_release(&builder.locks);
	free(builder.shown);
	sort_rows(&view->table, spec->sort);
	view->shown = spec->limit ? MIN(spec->limit, view->table.count) : view->table.count;
}

void view_build(struct view *view, const struct snapshot *snapshot, const struct view_spec *spec)
{
	struct view_spec blocked = { .without_types = TYPES_LOCKS, .limit = BLOCKED_ROWS };

	build_rows(view, snapshot, spec);
	write_notes(view);
	if (!(snapshot_types(snapshot) & TYPES_BLOCKED))
		return;
	dim_list_add(&blocked.by, DIM_TYPE);
	if (snapshot->dims & BIT(DIM_STACK))
		dim_list_add(&blocked.by, DIM_CALLER);
	view->blocked = xcalloc(1, sizeof(*view->blocked));
	build_rows(view->blocked, snapshot, &blocked);
}

uint64_t view_blocked_time(const struct view *view)
{
	return view->blocked ? tally_total(&view->blocked->sum) : 0;
}

uint64_t view_lock_time(const struct view *view)
{
	uint64_t total = tally_total(&view->sum);

	return view_omits_blocked(view) ? total : total - MIN(total, view_blocked_time(view));
}

bool view_omits_blocked(const struct view *view)
{
	return view->spec.without_types & TYPES_BLOCKED && view->blocked &&
	       view->blocked->table.count;
}

void view_release(struct view *view)
{
	if (view->blocked)
		view_release(view->blocked);
	free(view->blocked);
	row_table_release(&view->table);
	tally_release(&view->sum);
	string_list_release(&view->notes);
	*view = (struct view){};
}
