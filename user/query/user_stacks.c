// SPDX-License-Identifier: GPL-2.0
#include "query/user_stacks.h"

#include <stdlib.h>
#include <string.h>

#include "util/error.h"

#define MAX_RANK	31
/* This covers as many samples as the unwinder keeps results for. */
#define RANK_SLOTS	262144

/* The rows that have one user stack. */
struct stack_rows {
	struct row_table *by_rank;
	size_t count;
};

struct pending_row {
	struct row row;
	uint32_t sample;
};

int user_stacks_start(struct user_stacks *stacks, const struct query *query)
{
	const struct filter *filter = &query->filter;
	const char *symfs = query->settings.symfs;
	int error;

	stacks->unwinder = ustack_start(symfs);
	if (!stacks->unwinder)
		return fail("cannot follow user stacks%s%s: %m", symfs ? " under " : "",
			    symfs ?: "");
	stacks->ranks = xcalloc(RANK_SLOTS, sizeof(*stacks->ranks));
	error = ustack_events_error(stacks->unwinder);
	if (error)
		notice("perf_event_open: %s; user stacks of short-lived processes may be missing",
		       strerror(error));
	for (size_t i = 0; i < filter->pids.count; i++)
		ustack_expect(stacks->unwinder, (pid_t)filter->pids.items[i]);
	return 0;
}

static void release_rows(struct stack_rows *rows)
{
	for (size_t rank = 0; rank < rows->count; rank++)
		row_table_release(&rows->by_rank[rank]);
	free(rows->by_rank);
	*rows = (struct stack_rows){};
}

void user_stacks_stop(struct user_stacks *stacks)
{
	if (stacks->unwinder)
		ustack_stop(stacks->unwinder);
	for (size_t i = 0; i < stacks->pending_count; i++)
		tally_release(&stacks->pending[i].row.tally);
	for (size_t i = 0; i < stacks->stack_count; i++)
		release_rows(&stacks->by_stack[i]);
	free(stacks->pending);
	free(stacks->by_stack);
	free(stacks->ranks);
	*stacks = (struct user_stacks){};
}

void user_stacks_keep(const struct user_stacks *stacks, struct intern_gc *gc)
{
	for (size_t i = 0; i < stacks->pending_count; i++)
		gc_keep_row(gc, &stacks->pending[i].row);
	for (size_t i = 0; i < stacks->stack_count; i++) {
		for (size_t rank = 0; rank < stacks->by_stack[i].count; rank++)
			gc_keep_table(gc, &stacks->by_stack[i].by_rank[rank]);
	}
}

void user_stacks_add(struct user_stacks *stacks, const struct lockmon_sample *sample,
		     const uint8_t *bytes, size_t size)
{
	unsigned int shift = MIN(sample->shift, MAX_RANK), rank = shift;

	while (rank < MAX_RANK && random() & 1)
		rank++;
	stacks->ranks[sample->id % RANK_SLOTS] = (uint8_t)rank;
	stacks->shift = MAX(stacks->shift, shift);
	if (rank >= stacks->shift)
		ustack_add(stacks->unwinder, sample, bytes, size);
}

void user_stacks_defer(struct user_stacks *stacks, const struct row *row, uint32_t sample)
{
	struct pending_row *pending;

	stacks->pending = grow(stacks->pending, stacks->pending_count, sizeof(*pending));
	pending = &stacks->pending[stacks->pending_count++];
	*pending = (struct pending_row){ *row, sample };
	pending->row.tally = (struct tally){};
	tally_add(&pending->row.tally, &row->tally);
}

static struct row_table *table_for(struct user_stacks *stacks, uint32_t stack, unsigned int rank)
{
	struct stack_rows *rows;

	while (stacks->stack_count <= stack) {
		stacks->by_stack = grow(stacks->by_stack, stacks->stack_count, sizeof(*rows));
		stacks->by_stack[stacks->stack_count++] = (struct stack_rows){};
	}
	rows = &stacks->by_stack[stack];
	while (rows->count <= rank) {
		rows->by_rank = grow(rows->by_rank, rows->count, sizeof(*rows->by_rank));
		rows->by_rank[rows->count++] = (struct row_table){};
	}
	return &rows->by_rank[rank];
}

void user_stacks_poll(struct user_stacks *stacks)
{
	size_t kept = 0;

	for (size_t i = 0; i < stacks->pending_count; i++) {
		struct pending_row *pending = &stacks->pending[i];
		uint32_t stack;

		if (!ustack_find(stacks->unwinder, pending->sample, &stack)) {
			stacks->pending[kept++] = *pending;
			continue;
		}
		row_table_add(table_for(stacks, stack,
					stack ? stacks->ranks[pending->sample % RANK_SLOTS] : 0),
			      &pending->row);
		tally_release(&pending->row.tally);
	}
	stacks->pending_count = kept;
}

static const struct stack *name_stack(struct ustack *unwinder, uint32_t stack)
{
	const struct frame *frames[STACK_MAX_DEPTH];
	const struct ustack_frame *found;
	size_t depth = stack ? ustack_frames(unwinder, stack, &found) : 0;

	depth = MIN(depth, STACK_MAX_DEPTH);
	for (size_t i = 0; i < depth; i++)
		frames[i] = frame_intern(&(struct frame){
			.symbol = intern_known(found[i].function),
			.module = intern_known(found[i].object),
			.file = intern_known(found[i].source),
			.offset = found[i].offset,
			.line = found[i].line,
			.inlined = found[i].inlined,
			.user = true,
		});
	return depth ? stack_intern(frames, depth) : NULL;
}

static void add_rows(struct snapshot *snapshot, const struct row_table *table,
		     const struct stack *user_stack)
{
	for (size_t i = 0; i < table->count; i++) {
		struct row row = *table->rows[i];

		row.key.user_stack = user_stack;
		snapshot_add(snapshot, &row);
	}
}

void user_stacks_deliver(struct user_stacks *stacks, struct snapshot *snapshot)
{
	if (!stacks->unwinder)
		return;
	ustack_flush(stacks->unwinder);
	user_stacks_poll(stacks);
	for (uint32_t stack = 0; stack < stacks->stack_count; stack++) {
		struct stack_rows *rows = &stacks->by_stack[stack];
		const struct stack *named = rows->count > stacks->shift ?
					    name_stack(stacks->unwinder, stack) : NULL;

		for (size_t rank = 0; rank < rows->count; rank++)
			add_rows(snapshot, &rows->by_rank[rank], rank >= stacks->shift ? named : NULL);
		release_rows(rows);
	}
	stacks->shift = 0;
}
