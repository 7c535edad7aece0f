/* SPDX-License-Identifier: GPL-2.0 */
/* Joins rows to the user stacks that are unwound from their samples. */
#ifndef LOCKMON_QUERY_USER_STACKS_H
#define LOCKMON_QUERY_USER_STACKS_H

#include "model/intern_gc.h"
#include "query/query.h"
#include "ustack/ustack.h"

struct parked_row;

/* Zero is for a capture without user stacks. */
struct user_stacks {
	struct ustack *unwinder;
	struct parked_row *parked;	/* their samples are being unwound */
	size_t parked_count;
	struct row_table *by_stack;	/* the rest, by the unwinder's number */
	size_t stack_count;
};

/* Call it after a workload is forked, and before the capture starts. Records an error. */
int user_stacks_start(struct user_stacks *stacks, const struct query *query);
void user_stacks_stop(struct user_stacks *stacks);
void user_stacks_keep(const struct user_stacks *stacks, struct intern_gc *gc);

/* Keeps a copy of @row until the stack of @sample is known. */
void user_stacks_park(struct user_stacks *stacks, const struct row *row, uint32_t sample);
/* Sums up the rows whose stacks are known by now. Does not wait. */
void user_stacks_poll(struct user_stacks *stacks);
/* Moves every row to @snapshot, with its user stack named. May take seconds. */
void user_stacks_deliver(struct user_stacks *stacks, struct snapshot *snapshot);

#endif
