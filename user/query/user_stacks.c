// SPDX-License-Identifier: GPL-2.0
#include "query/user_stacks.h"

#include <stdlib.h>
#include <string.h>

#include "util/error.h"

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
	error = ustack_events_error(stacks->unwinder);
	if (error)
		notice("perf_event_open: %s; user stacks of short-lived processes may be missing",
		       strerror(error));
	for (size_t i = 0; i < filter->pids.count; i++)
		ustack_expect(stacks->unwinder, (pid_t)filter->pids.items[i]);
	return 0;
}

void user_stacks_stop(struct user_stacks *stacks)
{
	if (stacks->unwinder)
		ustack_stop(stacks->unwinder);
	for (size_t i = 0; i < stacks->pending_count; i++)
		tally_release(&stacks->pending[i].row.tally);
	for (size_t i = 0; i < stacks->stack_count; i++)
		row_table_release(&stacks->by_stack[i]);
	free(stacks->pending);
	free(stacks->by_stack);
	*stacks = (struct user_stacks){};
}

void user_stacks_keep(const struct user_stacks *stacks, struct intern_gc *gc)
{
	for (size_t i = 0; i < stacks->pending_count; i++)
		gc_keep_row(gc, &stacks->pending[i].row);
	for (size_t i = 0; i < stacks->stack_count; i++)
		gc_keep_table(gc, &stacks->by_stack[i]);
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
		while (stacks->stack_count <= stack) {
			stacks->by_stack = grow(stacks->by_stack, stacks->stack_count,
						sizeof(*stacks->by_stack));
			stacks->by_stack[stacks->stack_count++] = (struct row_table){};
		}
		row_table_add(&stacks->by_stack[stack], &pending->row);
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

void user_stacks_deliver(struct user_stacks *stacks, struct snapshot *snapshot)
{
	if (!stacks->unwinder)
		return;
	ustack_flush(stacks->unwinder);
	user_stacks_poll(stacks);
	for (uint32_t stack = 0; stack < stacks->stack_count; stack++) {
		struct row_table *table = &stacks->by_stack[stack];
		const struct stack *named = table->count ? name_stack(stacks->unwinder, stack) :
							   NULL;

		for (size_t i = 0; i < table->count; i++) {
			struct row row = *table->rows[i];

			row.key.user_stack = named;
			snapshot_add(snapshot, &row);
		}
		row_table_release(table);
	}
}
