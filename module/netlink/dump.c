// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/mm.h>

#include "netlink/dump.h"
#include "probe/clock.h"
#include "util/memory.h"

#define SMALL_RECORD 256

/* The memory in all dumps together. It has a limit, as readers may never collect them. */
static atomic_long_t bytes_held;

struct lm_dump *lm_dump_alloc(const struct sk_buff *request)
{
	struct lm_dump *dump = kzalloc(sizeof(*dump), LM_GFP);

	if (dump) {
		__skb_queue_head_init(&dump->chunks);
		dump->reader = lm_reader_of(request);
		dump->largest = LM_RECORD_ROOM;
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

struct sk_buff *lm_dump_room(struct lm_dump *dump, size_t size)
{
	struct sk_buff *chunk = skb_peek_tail(&dump->chunks);

	if (dump->err)
		return NULL;
	dump->largest = max(dump->largest, size);
	if (chunk && skb_tailroom(chunk) >= size)
		return chunk;

	cond_resched();
	if (atomic_long_read(&bytes_held) / PAGE_SIZE > totalram_pages() / 8) {
		dump->err = -EBUSY;
		return NULL;
	}
	chunk = alloc_skb(max_t(size_t, size, LM_RECORD_ROOM), LM_GFP);
	if (!chunk) {
		dump->err = -ENOMEM;
		return NULL;
	}
	atomic_long_add(chunk->truesize, &bytes_held);
	__skb_queue_tail(&dump->chunks, chunk);
	return chunk;
}

/* Most records are small, so try each in what is left of the last chunk first. */
static struct sk_buff *leftover(struct lm_dump *dump)
{
	return lm_dump_room(dump, SMALL_RECORD);
}

void lm_dump_capture(struct lm_dump *dump, const struct lm_capture *capture, u64 now)
{
	struct sk_buff *skb = lm_dump_room(dump, LM_RECORD_ROOM);

	if (skb)
		dump->err = lm_put_capture(skb, &dump->reader, capture, now);
}

int lm_dump_status(struct lm_dump *dump)
{
	struct lm_capture *captures[LOCKMON_MAX_CAPTURES];
	unsigned int count = lm_capture_get_all(captures), i;

	for (i = 0; i < count; i++) {
		lm_dump_capture(dump, captures[i], lm_now());
		lm_capture_put(captures[i]);
	}
	return dump->err;
}

static void add_label(struct lm_label *label, void *context)
{
	struct lm_dump *dump = context;
	struct sk_buff *skb;

	if (label->read == dump->serial)
		return;
	label->read = dump->serial;
	skb = leftover(dump);
	if (!skb || !lm_put_label(skb, &dump->reader, label))
		return;
	skb = lm_dump_room(dump, LM_RECORD_ROOM);
	if (skb)
		dump->err = lm_put_label(skb, &dump->reader, label);
}

void lm_dump_row(struct lm_dump *dump, struct lm_labels *labels, struct pid_namespace *ns,
		 const struct lm_row_record *row)
{
	struct sk_buff *skb;

	dump->serial = dump->serial ?: lm_labels_next_read(labels);
	lm_visit_labels(labels, row->key, add_label, dump);
	if (row->stall && row->stall->has_holder) {
		lm_visit_labels(labels, row->stall->holder.key, add_label, dump);
		lm_visit_labels(labels, row->stall->culprit.key, add_label, dump);
	}
	skb = leftover(dump);
	if (!skb || !lm_put_row(skb, &dump->reader, ns, row))
		return;
	skb = lm_dump_room(dump, LM_RECORD_ROOM);
	if (skb)
		dump->err = lm_put_row(skb, &dump->reader, ns, row);
}

int lm_dump_stalls(struct lm_dump *dump, struct lm_capture *capture)
{
	struct lm_watchdog_worker *watchdog = &capture->watchdog;
	struct lm_stall *stall;
	unsigned int allowed;

	if (lm_quiet_mutex_lock_killable(&watchdog->mutex))
		return -EINTR;
	/* The worker needs this mutex, so do not wait for a disk with it held. */
	allowed = memalloc_noio_save();
	lm_watchdog_update(watchdog);
	lm_dump_capture(dump, capture, watchdog->now);
	lm_for_each_stall(stall, watchdog->log)
		lm_dump_row(dump, &watchdog->log->resolver.labels, capture->state.ns,
			    &(struct lm_row_record){ stall->waiter, .stall = stall });
	memalloc_noio_restore(allowed);
	lm_quiet_mutex_unlock(&watchdog->mutex);
	return dump->err;
}
