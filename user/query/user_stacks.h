/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A row arrives with the id of a raw sample of the user stack, which is unwound later. This
 * holds each row until its stack is known, and then adds it to the snapshot.
 *
 * In a storm the module samples only 1 in 2^shift waits, and the shift varies. So that all the
 * waits in a report have the same chance of a user stack, this thins the samples to the highest
 * shift. That is known only at the end, so each sample gets a rank: the highest shift at which
 * it is still kept.
 */
#ifndef LOCKMON_QUERY_USER_STACKS_H
#define LOCKMON_QUERY_USER_STACKS_H

#include "model/intern_gc.h"
#include "query/query.h"
#include "ustack/ustack.h"

struct pending_row;
struct stack_rows;

/* It owns the unwinder and the rows. It stays zeroed for a capture without user stacks. */
struct user_stacks {
	struct ustack *unwinder;
	struct pending_row *pending;	/* rows whose samples are still being unwound */
	size_t pending_count;
	struct stack_rows *by_stack;	/* the other rows, indexed by the unwinder's stack id */
	size_t stack_count;
	uint8_t *ranks;			/* of recent samples, by id */
	unsigned int shift;		/* the highest since the last report */
};

/* Call this after forking the command and before starting the capture. Returns 0 or -1. */
int user_stacks_start(struct user_stacks *stacks, const struct query *query);
void user_stacks_stop(struct user_stacks *stacks);
void user_stacks_keep(const struct user_stacks *stacks, struct intern_gc *gc);

/* Queues a sample for unwinding. @bytes are @size bytes of its stack. */
void user_stacks_add(struct user_stacks *stacks, const struct lockmon_sample *sample,
		     const uint8_t *bytes, size_t size);
/* Keeps a copy of @row until the stack of @sample is known. */
void user_stacks_defer(struct user_stacks *stacks, const struct row *row, uint32_t sample);
/* Moves the rows whose stacks are now known into ->by_stack. It does not block. */
void user_stacks_poll(struct user_stacks *stacks);
/* Moves every row to @snapshot, with its user stack named. May take seconds. */
void user_stacks_deliver(struct user_stacks *stacks, struct snapshot *snapshot);

#endif
