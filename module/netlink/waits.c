// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/mm.h>

#include "capture/in_progress.h"
#include "netlink/waits.h"
#include "probe/clock.h"
#include "scan/scan.h"

struct writer {
	struct lm_resolver resolver;
	u64 key[LM_SCAN_KEY_WORDS];
	u64 labels[LM_SCAN_KEY_WORDS];
};

/* A lock can be handed to a waiter that has not run yet. It does not wait for itself. */
static const struct lm_scan_lock *held_by_another(const struct lm_scan_wait *wait)
{
	return wait->lock && (wait->id || wait->lock->holder_id != wait->actor.id) ? wait->lock : NULL;
}

static int write_waits(struct lm_dump *dump, struct lm_scan *scan)
{
	struct writer *writer = kvzalloc(sizeof(*writer), GFP_KERNEL | __GFP_NOWARN);
	const struct lm_scan_wait *wait;
	struct lm_label_key *labels;
	struct sk_buff *skb;

	if (!writer)
		return -ENOMEM;
	labels = (struct lm_label_key *)writer->labels;
	lm_resolver_init(&writer->resolver, LOCKMON_SCAN_DEPTH, U32_MAX, LM_ALL_TYPES);
	skb = lm_dump_room(dump, LM_RECORD_ROOM);
	if (skb)
		dump->err = lm_put_scan(skb, &dump->reader, lm_now());
	list_for_each_entry(wait, &scan->waits, node) {
		lm_scan_write_key((struct lm_key *)writer->key, wait, held_by_another(wait));
		if (lm_resolve(&writer->resolver, labels, (struct lm_key *)writer->key))
			lm_dump_row(dump, &writer->resolver.labels, &init_pid_ns,
				    &(struct lm_row_record){ labels, .wait = wait });
		cond_resched();
	}
	lm_labels_free(&writer->resolver.labels);
	kvfree(writer);
	return dump->err;
}

int lm_dump_waits(struct lm_dump *dump, struct lm_capture *capture)
{
	/* Reclaiming memory must not lead to a file system or a disk that is stuck. */
	unsigned int allowed = memalloc_noio_save();
	struct lm_scan *scan = lm_scan_begin(true);
	int err = scan ? 0 : -ENOMEM;

	if (!err && capture)
		err = lm_in_progress_add_to_scan(scan, &capture->state);
	err = err ?: lm_scan_finish(scan) ?: write_waits(dump, scan);
	lm_scan_free(scan);
	memalloc_noio_restore(allowed);
	return err;
}
