// SPDX-License-Identifier: GPL-2.0
#include "capture/in_progress.h"
#include "control/state.h"
#include "control/ustack.h"
#include "control/waiter.h"
#include "netlink/dump.h"
#include "probe/account.h"
#include "probe/clock.h"
#include "probe/dims.h"
#include "probe/owner.h"
#include "util/memory.h"

#define CHUNK_SIZE	SKB_WITH_OVERHEAD(SZ_16K)
#define MAX_FOLDS	4

/* A WAIT record has these dimensions, whichever ones the capture keeps. */
#define WAIT_DIMS (LOCKMON_DIM_ADDRESS | LOCKMON_DIM_TASK | LOCKMON_DIM_CPU | LOCKMON_DIM_HOLDER)

/* The memory in all dumps together. It has a limit, as readers may never collect them. */
static atomic_long_t bytes_held;

struct lm_dump {
	struct sk_buff_head chunks;
	struct lm_reader reader;
	int err;	/* once set, nothing more is written */
};

/* One read of one capture. The fold's mutex is held throughout. */
struct reading {
	struct lm_dump *dump;
	struct lm_capture *capture;
	struct lm_store *store;
	u32 serial;
	u64 now;
	/* A row for a wait in progress is filled in here, and written when it is complete. */
	struct lm_sink sink;
	struct lm_tally tally;
	bool row_pending;
	struct lm_workspace workspace;
	u64 buffer[];
};

struct lm_dump *lm_dump_alloc(const struct sk_buff *request)
{
	struct lm_dump *dump = kzalloc(sizeof(*dump), LM_GFP);

	if (dump) {
		__skb_queue_head_init(&dump->chunks);
		dump->reader = lm_reader_of(request);
	}
	return dump;
}

static void drop_chunk(struct lm_dump *dump)
{
	struct sk_buff *chunk = __skb_dequeue(&dump->chunks);

	atomic_long_sub(chunk->truesize, &bytes_held);
	consume_skb(chunk);
}

void lm_dump_free(struct lm_dump *dump)
{
	while (dump && !skb_queue_empty(&dump->chunks))
		drop_chunk(dump);
	kfree(dump);
}

const struct nlattr *lm_dump_peek(const struct lm_dump *dump)
{
	const struct sk_buff *chunk = skb_peek(&dump->chunks);

	return chunk ? (const struct nlattr *)chunk->data : NULL;
}

void lm_dump_advance(struct lm_dump *dump)
{
	struct sk_buff *chunk = skb_peek(&dump->chunks);

	skb_pull(chunk, NLA_ALIGN(lm_dump_peek(dump)->nla_len));
	if (!chunk->len)
		drop_chunk(dump);
}

/* Returns where to write a record of up to @size, or NULL. */
static struct sk_buff *room_for(struct lm_dump *dump, size_t size)
{
	struct sk_buff *chunk = skb_peek_tail(&dump->chunks);

	if (dump->err)
		return NULL;
	if (chunk && skb_tailroom(chunk) >= size)
		return chunk;
	cond_resched();
	if (atomic_long_read(&bytes_held) / PAGE_SIZE > totalram_pages() / 8) {
		dump->err = -EBUSY;
		return NULL;
	}
	chunk = alloc_skb(max_t(size_t, size, CHUNK_SIZE), LM_GFP);
	if (!chunk) {
		dump->err = -ENOMEM;
		return NULL;
	}
	atomic_long_add(chunk->truesize, &bytes_held);
	__skb_queue_tail(&dump->chunks, chunk);
	return chunk;
}

static void add_capture(struct lm_dump *dump, const struct lm_capture *capture, u64 now)
{
	struct sk_buff *skb = room_for(dump, LM_RECORD_ROOM);

	if (skb)
		dump->err = lm_put_capture(skb, &dump->reader, capture, now);
}

int lm_dump_status(struct lm_dump *dump)
{
	struct lm_capture *captures[LOCKMON_MAX_CAPTURES];
	unsigned int count = lm_capture_get_all(captures), i;

	for (i = 0; i < count; i++) {
		add_capture(dump, captures[i], lm_now());
		lm_capture_put(captures[i]);
	}
	return dump->err;
}

static void add_label(struct lm_label *label, void *context)
{
	struct reading *reading = context;
	struct sk_buff *skb;

	if (label->read == reading->serial)
		return;
	label->read = reading->serial;
	skb = room_for(reading->dump, LM_RECORD_ROOM);
	if (skb)
		reading->dump->err = lm_put_label(skb, &reading->dump->reader, label);
}

static void add_row(struct reading *reading, const struct lm_row_record *row)
{
	struct lm_dump *dump = reading->dump;
	struct sk_buff *skb;

	lm_visit_labels(&reading->store->resolver.labels, row->key, add_label, reading);
	skb = room_for(dump, LM_RECORD_ROOM);
	if (skb)
		dump->err = lm_put_row(skb, &dump->reader, reading->capture, row);
}

static void add_stored_rows(struct reading *reading)
{
	struct lm_store_row *row;

	lm_for_each_store_row(row, reading->store)
		add_row(reading, &(struct lm_row_record){ &row->key, &row->tally, row->histogram });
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

/* Few captures keep the process, but a waiting task still exists, so look it up. */
static void find_process(struct lm_key_extra *extra, struct pid_namespace *ns)
{
	const struct task_struct *task = pid_task(find_pid_ns(extra->task.id, ns), PIDTYPE_PID);

	extra->process.kind = extra->task.kind;
	if (task) {
		extra->process.id = lm_id_in(ns, task->tgid);
		memcpy(extra->process.comm, task->group_leader->comm, LOCKMON_COMM_LEN);
	}
}

static void add_wait(struct reading *reading, const struct lm_in_progress_wait *wait)
{
	struct pid_namespace *ns = reading->capture->state.ns;
	const struct lm_waiter *waiter = &wait->copy;
	struct lm_key_extra *extra = lm_dims_write_key(reading->workspace.key, waiter, WAIT_DIMS,
						       lm_dims_words(WAIT_DIMS));
	enum lockmon_type type = waiter->key.type;

	rcu_read_lock();
	find_process(extra, ns);
	/* The lock is certain to exist only while the wait is in progress. */
	if (lm_waiter_in_progress(wait->original, waiter->began))
		lm_owner_describe(&extra->holder, lm_owner_read(waiter->lock, type), waiter->lock,
				  type, ns);
	rcu_read_unlock();
	/* Check again after reading the holder, in case the wait ended meanwhile. */
	smp_rmb();
	if (!lm_waiter_in_progress(wait->original, waiter->began) ||
	    !resolve(reading, reading->workspace.key))
		return;
	add_row(reading, &(struct lm_row_record){ reading->store->key, .began = waiter->began });
}

static void add_in_progress(struct reading *reading, const struct lm_in_progress *list, u32 flags)
{
	const struct lm_probe_state *state = &reading->capture->state;
	unsigned int i;

	for (i = 0; i < list->count; i++) {
		const struct lm_in_progress_wait *wait = lm_in_progress_at(list, i);
		const struct lm_waiter *waiter = &wait->copy;

		if (!lm_account_wants(state, waiter, lm_account_until(waiter, reading->now)))
			continue;
		if (flags & LOCKMON_READ_IN_PROGRESS) {
			lm_account_in_progress(state, waiter, reading->now, &reading->workspace,
					       &reading->sink);
			add_pending_row(reading);
		}
		if (flags & LOCKMON_READ_WAITS)
			add_wait(reading, wait);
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
		skb = room_for(dump,
			       LM_USTACK_ROOM - LOCKMON_SAMPLE_BYTES + ustacks->pool[i]->size);
		if (skb)
			dump->err = lm_put_ustack(skb, ustacks->pool[i]);
		__set_bit(i, sent);
	}
	if (dump->err)
		return;
	for_each_set_bit(i, sent, LM_USTACK_POOL_SIZE)
		lm_ustack_recycle(ustacks->pool[i]);
	lm_store_clear(reading->store);
}

/*
 * Folds so that each wait is either in @list or in the store, and never in both. A wait
 * that is still in progress after a fold cannot be in the store. One that has ended is
 * dropped from @list, but may have just missed the fold, so fold again. If waits keep
 * ending, give up and leave the last few for the next read.
 */
static void fold_around(struct reading *reading, struct lm_in_progress *list)
{
	unsigned int folds = 0;

	do {
		lm_fold_now(&reading->capture->fold);
		reading->now = lm_now();
	} while (lm_in_progress_prune(list) && ++folds < MAX_FOLDS);
}

static int read_locked(struct reading *reading, u32 flags)
{
	bool rows = flags & (LOCKMON_READ_ROWS | LOCKMON_READ_DRAIN);
	struct lm_in_progress list = {};
	int err = 0;

	reading->serial = lm_labels_next_read(&reading->store->resolver.labels);
	if (flags & (LOCKMON_READ_IN_PROGRESS | LOCKMON_READ_WAITS))
		err = lm_in_progress_collect(&list, &reading->capture->state);
	if (err)
		goto out;
	reading->now = lm_now();
	if (rows)
		fold_around(reading, &list);
	add_capture(reading->dump, reading->capture, reading->now);
	add_in_progress(reading, &list, flags);
	if (rows)
		add_stored_rows(reading);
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
