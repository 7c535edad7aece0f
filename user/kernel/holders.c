// SPDX-License-Identifier: GPL-2.0
#include "kernel/holders.h"

#include <stdlib.h>
#include <time.h>

#include "kernel/task.h"
#include "model/chain.h"

/*
 * Waiters are read one after another, and a lock may be handed to its waiter
 * before that wakes. Either can look like a cycle, but not for this long.
 */
#define CYCLE_PROOF_NS (100 * NSEC_PER_MSEC)

/* The waiters of one read, by holder, and which of them a later read found unchanged. */
struct inquiry {
	struct snapshot *snapshot;
	bool *confirmed;
	uint64_t read_at;
	struct capture again;
};

struct gathering {
	const struct record_sink *names;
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

/* Returns whether any waiter has a holder to look at. */
static bool look_at_holders(const struct link *link, struct snapshot *snapshot, bool with_state)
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
	struct inquiry *inquiry = context;
	const struct snapshot *snapshot = inquiry->snapshot;
	const struct waiter *same = bsearch(waiter, snapshot->waiters, snapshot->waiter_count,
					    sizeof(*waiter), by_holder);

	if (same && inquiry->again.info.now - waiter->age <= inquiry->read_at)
		inquiry->confirmed[same - snapshot->waiters] = true;
}

/* A holder that has let go may be anywhere by now, so its stack is dropped. */
static int confirm(struct link *link, const char *name, struct inquiry *inquiry)
{
	struct record_sink sink = { .waiter = confirm_waiter, .context = inquiry };
	struct snapshot *snapshot = inquiry->snapshot;

	inquiry->confirmed = xcalloc(snapshot->waiter_count, sizeof(bool));
	if (capture_read(link, name, LOCKMON_READ_WAITS, &sink, &inquiry->again))
		return -1;
	for (size_t i = 0; i < snapshot->waiter_count; i++)
		if (!inquiry->confirmed[i])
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

/* It has been given the lock, and only needs a CPU. */
static bool was_handed_lock(const struct waiter *waiter)
{
	return waiter->key.task.id == waiter->key.holder.id && waiter->holder_state &&
	       *waiter->holder_state == 'R' && waiter->key.type != LOCKMON_TYPE_SPINLOCK;
}

int holders_describe(struct link *link, const char *name, struct snapshot *snapshot,
		     uint64_t read_at)
{
	struct inquiry inquiry = { .snapshot = snapshot, .read_at = read_at };
	struct chain_link *links;
	int result;

	if (!look_at_holders(link, snapshot, true))
		return 0;
	links = chain_build(snapshot);
	if (has_cycle(links, snapshot->waiter_count))
		nanosleep(&(struct timespec){ .tv_nsec = CYCLE_PROOF_NS }, NULL);
	result = confirm(link, name, &inquiry);
	for (size_t i = 0; i < snapshot->waiter_count; i++) {
		size_t at = (size_t)(links[i].waiter - snapshot->waiters);
		struct waiter *waiter = &snapshot->waiters[at];

		if (links[i].cycle && (!inquiry.confirmed[at] || was_handed_lock(waiter))) {
			waiter->key.holder = (struct actor){ .name = name_unknown };
			waiter->holder_state = NULL;
			waiter->key.holder_stack = stack_empty();
		} else if (links[i].next && links[i].next->waiter->key.stack->depth) {
			/* /proc's version would be cut short by a kretprobe's trampoline. */
			waiter->key.holder_stack = links[i].next->waiter->key.stack;
		}
	}
	free(inquiry.confirmed);
	free(links);
	return result;
}

static void gather_waiter(void *context, const struct waiter *waiter)
{
	struct gathering *gathering = context;

	if (has_holder(waiter))
		snapshot_add_waiter(&gathering->snapshot, waiter);
}

static const char *gather_name(void *context, enum lockmon_label_kind kind, uint64_t value)
{
	const struct record_sink *names = ((struct gathering *)context)->names;

	return names->name_lock(names->context, kind, value);
}

static bool has_holder_stack(const struct snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->waiter_count; i++)
		if (snapshot->waiters[i].key.holder_stack->depth)
			return true;
	return false;
}

int holders_sample(struct link *link, const struct record_sink *names, struct holder_samples *seen,
		   uint64_t ns)
{
	struct gathering gathering = { .names = names };
	struct snapshot *snapshot = &gathering.snapshot;
	struct inquiry inquiry = { .snapshot = snapshot };
	struct record_sink sink = {
		.waiter = gather_waiter, .name_lock = gather_name, .context = &gathering
	};
	int error = capture_read(link, NULL, LOCKMON_READ_WAITS, &sink, &inquiry.again);

	inquiry.read_at = inquiry.again.info.now;
	/* A read is dear, and holders that are running leave it nothing to confirm. */
	if (!error && look_at_holders(link, snapshot, false) && has_holder_stack(snapshot))
		error = confirm(link, NULL, &inquiry);
	for (size_t i = 0; !error && i < snapshot->waiter_count; i++) {
		const struct row_key *key = &snapshot->waiters[i].key;

		holder_samples_add(seen, key, key->holder_stack, ns);
	}
	free(inquiry.confirmed);
	snapshot_release(snapshot);
	return error ? -1 : 0;
}
