// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/mm.h>

#include "capture/in_progress.h"
#include "netlink/waits.h"
#include "probe/account.h"
#include "probe/clock.h"
#include "scan/scan.h"

#define KEY_WORDS \
	((sizeof(struct lm_key) + LOCKMON_SCAN_DEPTH * sizeof(struct lm_frame) + \
	  sizeof(struct lm_key_extra)) / sizeof(u64))

struct writer {
	struct lm_resolver resolver;
	u64 key[KEY_WORDS];
	u64 labels[KEY_WORDS];
};

static int add_from_capture(struct lm_scan *scan, const struct lm_probe_state *state)
{
	struct lm_in_progress list;
	int err = lm_in_progress_collect(&list, state);
	unsigned int i;

	for (i = 0; !err && i < list.count; i++) {
		const struct lm_in_progress_wait *wait = lm_in_progress_at(&list, i);

		if (lm_account_wants(state, &wait->copy, lm_account_until(&wait->copy, lm_now())))
			err = lm_scan_add(scan, wait->original, &wait->copy);
	}
	lm_in_progress_free(&list);
	return err;
}

static void write_key(struct lm_key *key, const struct lm_scan_wait *wait)
{
	const struct lm_scan_lock *lock = wait->lock;
	struct lm_key_extra *extra;

	memcpy((u8 *)key, (const u8 *)&wait->key, lm_key_size(&wait->key));
	extra = lm_key_extra_slot(key);
	*extra = (struct lm_key_extra){
		.address = wait->address,
		.task = wait->actor,
		.process = wait->process,
		.cpu = wait->cpu,
	};
	if (lock && lock->is_examined) {
		key->lock_kind = lock->name.kind;
		key->lock_offset = lock->name.offset;
		key->lock = lock->name.value;
	}
	/* A lock can be handed to a waiter that has not run yet. It does not wait for itself. */
	if (lock && (wait->id || lock->holder_id != wait->actor.id)) {
		extra->holder = lock->holder;
		extra->holder_state = lock->activity.state;
		extra->holder_depth = lock->activity.depth;
		memcpy(extra->holder_frames, lock->activity.frames, sizeof(extra->holder_frames));
	}
	key->words += sizeof(*extra) / sizeof(u64);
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
	lm_resolver_init(&writer->resolver, LOCKMON_SCAN_DEPTH, U32_MAX, LM_ALL_TYPES,
			 scan->form.cgroup_v1);
	skb = lm_dump_room(dump, LM_RECORD_ROOM);
	if (skb)
		dump->err = lm_put_scan(skb, &dump->reader, lm_now());
	list_for_each_entry(wait, &scan->waits, node) {
		write_key((struct lm_key *)writer->key, wait);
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
	struct lm_scan *scan = lm_scan_begin();
	int err = scan ? 0 : -ENOMEM;

	if (!err && capture)
		err = add_from_capture(scan, &capture->state);
	err = err ?: lm_scan_finish(scan) ?: write_waits(dump, scan);
	lm_scan_free(scan);
	memalloc_noio_restore(allowed);
	return err;
}
