// SPDX-License-Identifier: GPL-2.0
#include "model/sweep.h"

/* So many cost little to keep, and spare a quiet host any sweep. */
#define SLACK 8192

static size_t left_by_last;

static size_t count_interned(void)
{
	return intern_count() + frame_serials() + stack_serials();
}

bool sweep_is_due(void)
{
	return count_interned() > 2 * left_by_last + SLACK;
}

void sweep_keep_name(struct sweep *sweep, const char *name)
{
	if (name)
		hash_add_address(&sweep->kept, name);
}

static void keep_frame(struct sweep *sweep, const struct frame *frame)
{
	for (; frame && hash_add_address(&sweep->kept, frame); frame = frame->function) {
		sweep_keep_name(sweep, frame->symbol);
		sweep_keep_name(sweep, frame->module);
		sweep_keep_name(sweep, frame->file);
		sweep_keep_name(sweep, frame->text);
	}
}

void sweep_keep_stack(struct sweep *sweep, const struct stack *stack)
{
	if (!stack || !hash_add_address(&sweep->kept, stack))
		return;
	for (size_t i = 0; i < stack->depth; i++)
		keep_frame(sweep, stack->frames[i]);
}

static void keep_key(struct sweep *sweep, const struct row_key *key)
{
	sweep_keep_name(sweep, key->lock);
	sweep_keep_name(sweep, key->cgroup);
	keep_frame(sweep, key->caller);
	sweep_keep_stack(sweep, key->stack);
	sweep_keep_stack(sweep, key->holder_stack);
	sweep_keep_stack(sweep, key->user_stack);
	sweep_keep_name(sweep, key->task.name);
	sweep_keep_name(sweep, key->process.name);
	sweep_keep_name(sweep, key->holder.name);
}

void sweep_keep_row(struct sweep *sweep, const struct row *row)
{
	keep_key(sweep, &row->key);
	sweep_keep_name(sweep, row->tally.worst.task.name);
	sweep_keep_stack(sweep, row->tally.worst.stack);
}

void sweep_keep_table(struct sweep *sweep, const struct row_table *table)
{
	for (size_t i = 0; i < table->count; i++)
		sweep_keep_row(sweep, table->rows[i]);
}

void sweep_keep_snapshot(struct sweep *sweep, const struct snapshot *snapshot)
{
	sweep_keep_name(sweep, snapshot->origin.host);
	sweep_keep_name(sweep, snapshot->origin.kernel);
	sweep_keep_name(sweep, snapshot->origin.capture);
	sweep_keep_name(sweep, snapshot->origin.filters);
	sweep_keep_table(sweep, &snapshot->table);
	for (size_t i = 0; i < snapshot->waiter_count; i++) {
		keep_key(sweep, &snapshot->waiters[i].key);
		sweep_keep_name(sweep, snapshot->waiters[i].holder_state);
	}
}

void sweep_finish(struct sweep *sweep)
{
	/* stack_other() remembers it. */
	sweep_keep_stack(sweep, stack_other());
	stacks_retain(&sweep->kept);
	intern_retain(&sweep->kept);
	hash_release(&sweep->kept);
	left_by_last = count_interned();
}
