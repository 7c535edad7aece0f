// SPDX-License-Identifier: GPL-2.0
#include "kernel/holders.h"

#include <stdlib.h>
#include <time.h>

#include "kernel/task.h"
#include "model/chain.h"

/*
 * How long to wait before confirming a deadlock. Waiters are not all read at one instant,
 * and a lock can be handed to a waiter that has not woken yet. Both can look like a cycle,
 * but only briefly.
 */
#define CYCLE_RECHECK_NS (100 * NSEC_PER_MSEC)

/* The waiters of one read, sorted by holder, and which of them a second read found unchanged. */
struct waiter_check {
	struct snapshot *snapshot;
	bool *confirmed;
	uint64_t read_at;
	struct capture capture;
};

/* The context for collecting the waiters of one sample. */
struct sample_context {
	const struct read_callbacks *names;
	struct snapshot snapshot;
};

static bool has_holder(const struct waiter *waiter)
{
	return waiter->key.holder.kind == LOCKMON_ACTOR_TASK && waiter->key.holder.id;
}

static int by_holder(const void *left, const void *right)
{
	const struct row_key *a = &((const struct waiter *)left)->key;
	const struct row_key *b = &((const struct waiter *)right)->key;

	if (a->holder.id != b->holder.id)
		return a->holder.id < b->holder.id ? -1 : 1;
	if (a->task.id != b->task.id)
		return a->task.id < b->task.id ? -1 : 1;
	return (a->address > b->address) - (a->address < b->address);
}

/* Reads each holder's stack from /proc. Returns whether any waiter has a known holder. */
static bool read_holders(const struct link *link, struct snapshot *snapshot, bool with_state)
{
	const struct waiter *previous = NULL;

	if (snapshot->waiter_count)
		qsort(snapshot->waiters, snapshot->waiter_count, sizeof(struct waiter), by_holder);
	for (size_t i = 0; i < snapshot->waiter_count; i++) {
		struct waiter *waiter = &snapshot->waiters[i];
		uint32_t tid = waiter->key.holder.id;

		if (!has_holder(waiter))
			continue;
		if (previous && previous->key.holder.id == tid) {
			waiter->holder_state = previous->holder_state;
			waiter->key.holder_stack = previous->key.holder_stack;
		} else {
			waiter->holder_state = with_state ? task_state(tid) : NULL;
			waiter->key.holder_stack = task_stack(tid, link->hello.features);
		}
		previous = waiter;
	}
	return previous;
}

static void confirm_waiter(void *context, const struct waiter *waiter)
{
	struct waiter_check *check = context;
	const struct snapshot *snapshot = check->snapshot;
	const struct waiter *same = bsearch(waiter, snapshot->waiters, snapshot->waiter_count,
					    sizeof(*waiter), by_holder);

	if (same && check->capture.info.now - waiter->age <= check->read_at)
		check->confirmed[same - snapshot->waiters] = true;
}

/*
 * Reads the waiters again. If a wait has ended or changed holder, the stack from /proc may
 * date from after the lock was released, so it is dropped.
 */
static int confirm(struct link *link, const char *name, struct waiter_check *check)
{
	struct read_callbacks callbacks = { .waiter = confirm_waiter, .context = check };
	struct snapshot *snapshot = check->snapshot;

	check->confirmed = xcalloc(snapshot->waiter_count, sizeof(bool));
	if (capture_read(link, name, LOCKMON_READ_WAITS, &callbacks, &check->capture))
		return -1;
	for (size_t i = 0; i < snapshot->waiter_count; i++)
		if (!check->confirmed[i])
			snapshot->waiters[i].key.holder_stack = stack_empty();
	return 0;
}

static bool has_cycle(const struct chain_link *links, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (links[i].cycle)
			return true;
	return false;
}

/* The waiter already owns the lock and is runnable, so it is not deadlocked on itself. */
static bool was_handed_lock(const struct waiter *waiter)
{
	return waiter->key.task.id == waiter->key.holder.id && waiter->holder_state &&
	       *waiter->holder_state == 'R' && waiter->key.type != LOCKMON_TYPE_SPINLOCK;
}

int holders_describe(struct link *link, const char *name, struct snapshot *snapshot,
		     uint64_t read_at)
{
	struct waiter_check check = { .snapshot = snapshot, .read_at = read_at };
	struct chain_link *links;
	int result;

	if (!read_holders(link, snapshot, true))
		return 0;
	links = chain_build(snapshot);
	if (has_cycle(links, snapshot->waiter_count))
		nanosleep(&(struct timespec){ .tv_nsec = CYCLE_RECHECK_NS }, NULL);
	result = confirm(link, name, &check);
	for (size_t i = 0; i < snapshot->waiter_count; i++) {
		size_t at = (size_t)(links[i].waiter - snapshot->waiters);
		struct waiter *waiter = &snapshot->waiters[at];

		if (links[i].cycle && (!check.confirmed[at] || was_handed_lock(waiter))) {
			waiter->key.holder = (struct actor){ .name = name_unknown };
			waiter->holder_state = NULL;
			waiter->key.holder_stack = stack_empty();
		} else if (links[i].next && links[i].next->waiter->key.stack->depth) {
			/*
			 * The holder is waiting too, so use the stack that the module
			 * captured. The one in /proc can stop short at a kretprobe's
			 * trampoline.
			 */
			waiter->key.holder_stack = links[i].next->waiter->key.stack;
		}
	}
	free(check.confirmed);
	free(links);
	return result;
}

static void on_sampled_waiter(void *context, const struct waiter *waiter)
{
	struct sample_context *sample = context;

	if (has_holder(waiter))
		snapshot_add_waiter(&sample->snapshot, waiter);
}

static const char *name_sampled_lock(void *context, enum lockmon_label_kind kind, uint64_t value)
{
	const struct read_callbacks *names = ((struct sample_context *)context)->names;

	return names->name_lock(names->context, kind, value);
}

static bool has_holder_stack(const struct snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->waiter_count; i++)
		if (snapshot->waiters[i].key.holder_stack->depth)
			return true;
	return false;
}

int holders_sample(struct link *link, const struct read_callbacks *names,
		   struct holder_samples *samples, uint64_t ns)
{
	struct sample_context sample = { .names = names };
	struct snapshot *snapshot = &sample.snapshot;
	struct waiter_check check = { .snapshot = snapshot };
	struct read_callbacks callbacks = {
		.waiter = on_sampled_waiter, .name_lock = name_sampled_lock, .context = &sample
	};
	int error = capture_read(link, NULL, LOCKMON_READ_WAITS, &callbacks, &check.capture);

	check.read_at = check.capture.info.now;
	/* A read is expensive, so skip the second one if there is no stack to confirm. */
	if (!error && read_holders(link, snapshot, false) && has_holder_stack(snapshot))
		error = confirm(link, NULL, &check);
	for (size_t i = 0; !error && i < snapshot->waiter_count; i++) {
		const struct row_key *key = &snapshot->waiters[i].key;

		holder_samples_add(samples, key, key->holder_stack, ns);
	}
	free(check.confirmed);
	snapshot_release(snapshot);
	return error ? -1 : 0;
}
