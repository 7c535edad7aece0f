// SPDX-License-Identifier: GPL-2.0
#include "capture/in_progress.h"
#include "control/state.h"
#include "control/ustack.h"
#include "netlink/read.h"
#include "probe/account.h"
#include "probe/clock.h"
#include "probe/timeline.h"
#include "scan/task.h"
#include "util/memory.h"

#define MAX_FOLDS 4

/* A wait that is younger than this was in no earlier read, and can be left for the next. */
#define YOUNG_NS (10 * NSEC_PER_MSEC)

/* One read of one capture. The fold's mutex is held throughout. */
struct reading {
	struct lm_dump *dump;
	struct lm_capture *capture;
	struct lm_store *store;
	u64 now;
	/* A row for a wait in progress is filled in here, and written when it is complete. */
	struct lm_sink sink;
	struct lm_tally tally;
	bool row_pending;
	/* The last holder that was looked at. Many waiters may be behind the same one. */
	unsigned long owner;
	struct lm_handover present;
	struct lm_activity activity;
	struct lm_workspace workspace;
	u64 buffer[];
};

static void add_row(struct reading *reading, const struct lm_row_record *row)
{
	lm_dump_row(reading->dump, &reading->store->resolver.labels, reading->capture->state.ns, row);
}

static void add_stored_rows(struct reading *reading, u32 flags)
{
	struct lm_store *store = reading->store;
	struct lm_record *record;
	struct lm_store_row *row;

	lm_for_each_record(record, &store->arena) {
		row = lm_store_unpack(store, record);
		memcpy((u8 *)store->key, (const u8 *)&row->key, lm_key_size(&row->key.labels));
		if (flags & LOCKMON_READ_COUNTERS)
			lm_store_retire(store, store->key);
		add_row(reading, &(struct lm_row_record){ store->key, &row->figures.tally,
							  row->figures.histogram });
	}
}

/* The result is left in store->key. Returns false if the wait is not wanted. */
static bool resolve(struct reading *reading, const struct lm_key *key)
{
	struct lm_store *store = reading->store;

	return lm_resolve(&store->resolver, store->key, key);
}

static void add_pending_row(struct reading *reading)
{
	if (reading->row_pending)
		add_row(reading, &(struct lm_row_record){ reading->store->key, &reading->tally });
	reading->row_pending = false;
}

static struct lm_tally *next_row(struct lm_sink *sink, const struct lm_key *key, s64 wait)
{
	struct reading *reading = container_of(sink, struct reading, sink);

	add_pending_row(reading);
	reading->row_pending = resolve(reading, key);
	memset(&reading->tally, 0, sizeof(reading->tally));
	return &reading->tally;
}

static void describe_owner(struct reading *reading, unsigned long owner)
{
	const struct lm_holders *holders = reading->capture->state.holders;
	struct lm_handover *present = &reading->present;
	struct task_struct *task;

	reading->owner = owner;
	reading->activity = (struct lm_activity){};
	rcu_read_lock();
	task = lm_holder_describe_owner(&present->holder, owner, &holders->form);
	present->task = task ? task->pid : 0;
	if (task && holders->form.dims & LM_PROFILE_DIMS)
		lm_task_activity(task, &reading->activity);
	rcu_read_unlock();
}

/* Returns the hold that @waiter is behind at this moment, as if it had just ended; or NULL. */
static const struct lm_handover *present_hold(struct reading *reading,
					      const struct lm_waiter *waiter)
{
	unsigned long owner = waiter->lock ? lm_owner_read(waiter->lock, waiter->key.type) : 0;
	struct lm_handover *present = &reading->present;
	u64 absent;

	/* The waiter may have got its lock since it was copied. */
	if (owner == LM_OWNER_UNKNOWN || owner == waiter->task)
		return NULL;
	if (owner != reading->owner)
		describe_owner(reading, owner);
	present->kind = LM_HANDOVER_RELEASED;
	present->time = reading->now;
	present->profile.count = 0;
	/* A timeline gets an absence only when it is over. */
	if (reading->activity.depth) {
		absent = clamp(lm_timeline_absent_since(present->task), waiter->began, reading->now);
		lm_timeline_profile(&present->profile, present->task, waiter->began, absent);
		lm_profile_add(&present->profile, &reading->activity, reading->now - absent);
	}
	return present;
}

static void add_in_progress(struct reading *reading, const struct lm_in_progress *list)
{
	const struct lm_probe_state *state = &reading->capture->state;
	unsigned int i;

	for (i = 0; i < list->count; i++) {
		const struct lm_in_progress_wait *wait = lm_in_progress_at(list, i);
		const struct lm_waiter *waiter = &wait->copy;

		if (!lm_account_wants(state, waiter, lm_account_until(waiter, reading->now)))
			continue;
		if (state->holders) {
			reading->workspace.split->slot = wait->original;
			reading->workspace.split->present = present_hold(reading, waiter);
		}
		lm_account_in_progress(state, waiter, reading->now, &reading->workspace,
				       &reading->sink);
		add_pending_row(reading);
	}
}

/* Sends the user stacks and empties the store, but only if everything fitted in the dump. */
static void drain(struct reading *reading)
{
	struct lm_ustack_pool *ustacks = reading->capture->state.ustacks;
	struct lm_dump *dump = reading->dump;
	DECLARE_BITMAP(sent, LM_USTACK_POOL_SIZE) = {};
	struct sk_buff *skb;
	unsigned int i;

	for (i = 0; ustacks && i < LM_USTACK_POOL_SIZE; i++) {
		if (!lm_ustack_is_ready(ustacks->pool[i]))
			continue;
		skb = lm_dump_room(dump,
				   LM_USTACK_ROOM - LOCKMON_SAMPLE_BYTES + ustacks->pool[i]->size);
		if (skb)
			dump->err = lm_put_ustack(skb, ustacks->pool[i]);
		__set_bit(i, sent);
	}
	if (dump->err)
		return;
	for_each_set_bit(i, sent, LM_USTACK_POOL_SIZE)
		lm_ustack_recycle(ustacks->pool[i]);
	lm_arena_clear(&reading->store->arena);
}

/*
 * Folds so that each wait is either in @list or in the store, and never in both. A wait
 * that is still in progress after a fold cannot be in the store. One that has ended is
 * dropped from @list, but may have just missed the fold, so fold again unless it was
 * young. If old ones keep ending, give up and leave the last few for the next read.
 */
static void fold_around(struct reading *reading, struct lm_in_progress *list)
{
	u64 young = lm_now() - YOUNG_NS;
	unsigned int folds = 0;

	do {
		lm_fold_now(&reading->capture->fold);
		reading->now = lm_now();
	} while (lm_in_progress_prune(list) < young && ++folds < MAX_FOLDS);
}

static int read_locked(struct reading *reading, u32 flags)
{
	bool rows = flags & (LOCKMON_READ_ROWS | LOCKMON_READ_DRAIN);
	struct lm_in_progress list = {};
	int err = 0;

	if (flags & LOCKMON_READ_IN_PROGRESS)
		err = lm_in_progress_collect(&list, &reading->capture->state);
	if (err)
		goto out;
	reading->now = lm_now();
	if (rows)
		fold_around(reading, &list);
	lm_dump_capture(reading->dump, reading->capture, reading->now);
	add_in_progress(reading, &list);
	if (rows)
		add_stored_rows(reading, flags);
	if (flags & LOCKMON_READ_DRAIN)
		drain(reading);
	err = reading->dump->err;
out:
	lm_in_progress_free(&list);
	return err;
}

int lm_dump_read(struct lm_dump *dump, struct lm_capture *capture, u32 flags)
{
	struct lm_fold *fold = &capture->fold;
	struct reading *reading;
	int err;

	/* This needs no mutex, so it cannot be held up by a fold that is stuck. */
	if (!flags) {
		lm_dump_capture(dump, capture, lm_now());
		return dump->err;
	}
	reading = kzalloc(sizeof(*reading) + lm_workspace_size(&capture->state), LM_GFP);
	if (!reading)
		return -ENOMEM;
	reading->dump = dump;
	reading->capture = capture;
	reading->store = fold->store;
	reading->sink.row = next_row;
	lm_workspace_init(&reading->workspace, &capture->state, reading->buffer);

	err = lm_quiet_mutex_lock_killable(&fold->mutex);
	if (!err) {
		err = read_locked(reading, flags);
		lm_quiet_mutex_unlock(&fold->mutex);
	}
	kfree(reading);
	return err;
}
