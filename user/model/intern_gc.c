// SPDX-License-Identifier: GPL-2.0
#include "model/intern_gc.h"

/* This many objects take little memory, so a quiet host never needs a collection. */
#define SLACK 8192

static size_t count_after_last_gc;

static size_t count_interned(void)
{
	return intern_count() + frame_serials() + stack_serials();
}

bool gc_is_due(void)
{
	return count_interned() > 2 * count_after_last_gc + SLACK;
}

void gc_keep_name(struct intern_gc *gc, const char *name)
{
	if (name)
		hash_add_address(&gc->kept, name);
}

static void keep_frame(struct intern_gc *gc, const struct frame *frame)
{
	for (; frame && hash_add_address(&gc->kept, frame); frame = frame->function) {
		gc_keep_name(gc, frame->symbol);
		gc_keep_name(gc, frame->module);
		gc_keep_name(gc, frame->file);
		gc_keep_name(gc, frame->text);
	}
}

void gc_keep_stack(struct intern_gc *gc, const struct stack *stack)
{
	if (!stack || !hash_add_address(&gc->kept, stack))
		return;
	for (size_t i = 0; i < stack->depth; i++)
		keep_frame(gc, stack->frames[i]);
}

static void keep_key(struct intern_gc *gc, const struct row_key *key)
{
	for_each_dim(dim, ~BIT(DIM_TYPE)) {
		const union dim_value *value = key_value(key, dim);
		enum dim_kind kind = dim_table[dim].kind;

		if (kind == DIM_IS_NAME)
			gc_keep_name(gc, value->name);
		else if (kind == DIM_IS_FRAME)
			keep_frame(gc, value->frame);
		else if (kind == DIM_IS_STACK)
			gc_keep_stack(gc, value->stack);
		else if (kind == DIM_IS_ACTOR)
			gc_keep_name(gc, value->actor.name);
	}
	gc_keep_name(gc, key->cache);
}

void gc_keep_row(struct intern_gc *gc, const struct row *row)
{
	keep_key(gc, &row->key);
	gc_keep_name(gc, row->tally.worst.task.name);
	gc_keep_stack(gc, row->tally.worst.stack);
}

void gc_keep_table(struct intern_gc *gc, const struct row_table *table)
{
	for (size_t i = 0; i < table->count; i++)
		gc_keep_row(gc, table->rows[i]);
}

static void keep_waiter(struct intern_gc *gc, const struct waiter *waiter)
{
	keep_key(gc, &waiter->key);
	gc_keep_name(gc, waiter->object);
}

void gc_keep_stalls(struct intern_gc *gc, const struct stalls *stalls)
{
	for (size_t i = 0; i < stalls->count; i++) {
		keep_waiter(gc, &stalls->items[i].longest);
		keep_waiter(gc, &stalls->items[i].culprit);
	}
}

void gc_keep_snapshot(struct intern_gc *gc, const struct snapshot *snapshot)
{
	gc_keep_name(gc, snapshot->origin.host);
	gc_keep_name(gc, snapshot->origin.kernel);
	gc_keep_name(gc, snapshot->origin.capture);
	gc_keep_name(gc, snapshot->origin.filters);
	gc_keep_name(gc, snapshot->origin.read_filters);
	gc_keep_name(gc, snapshot->origin.unmatched);
	gc_keep_name(gc, snapshot->origin.suspended);
	gc_keep_name(gc, snapshot->origin.absent);
	gc_keep_table(gc, &snapshot->table);
	for (size_t i = 0; i < snapshot->waiter_count + snapshot->other_waiter_count; i++)
		keep_waiter(gc, &snapshot->waiters[i]);
	gc_keep_stalls(gc, &snapshot->stalls);
}

void gc_finish(struct intern_gc *gc)
{
	/* stack_other() caches its result in a static variable. */
	gc_keep_stack(gc, stack_other());
	stacks_retain(&gc->kept);
	intern_retain(&gc->kept);
	hash_release(&gc->kept);
	count_after_last_gc = count_interned();
}
