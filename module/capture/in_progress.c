// SPDX-License-Identifier: GPL-2.0
#include "capture/in_progress.h"
#include "control/waiter.h"
#include "probe/account.h"
#include "probe/clock.h"
#include "util/memory.h"

#define FIRST_ROOM 16

static int grow(struct lm_in_progress *list)
{
	unsigned int room = list->room ? 4 * list->room : FIRST_ROOM;
	u8 *waits = kvmalloc_array(room, list->stride, GFP_KERNEL | __GFP_NOWARN);

	if (!waits)
		return -ENOMEM;
	if (list->count)
		memcpy(waits, list->waits, list->count * list->stride);
	kvfree(list->waits);
	list->waits = waits;
	list->room = room;
	return 0;
}

static int collect(struct lm_in_progress *list, const struct lm_waiter *waiter)
{
	struct lm_in_progress_wait *wait;

	if (list->count == list->room && grow(list))
		return -ENOMEM;
	wait = lm_in_progress_at(list, list->count);
	wait->original = waiter;
	if (lm_waiter_copy(&wait->copy, waiter, list->stride - offsetof(typeof(*wait), copy)) &&
	    !wait->copy.ended)
		list->count++;
	return 0;
}

int lm_in_progress_collect(struct lm_in_progress *list, const struct lm_probe_state *state)
{
	const struct lm_waiters *waiters = &state->waiters;
	unsigned int cpu, i;
	int err = 0;

	*list = (struct lm_in_progress){
		.stride = offsetof(struct lm_in_progress_wait, copy) + waiters->stride,
	};
	for (i = 0; i < LM_WAITER_SLOTS; i++)
		if (unlikely(READ_ONCE(lm_waiter_at(waiters, i)->began)))
			err = err ?: collect(list, lm_waiter_at(waiters, i));
	for_each_online_cpu(cpu) {
		struct lm_waiter *const *spins = per_cpu_ptr(state->cpu, cpu)->spins;

		for (i = 0; i < LM_MAX_SPINS; i++)
			if (unlikely(READ_ONCE(spins[i]->began)))
				err = err ?: collect(list, spins[i]);
	}
	return err;
}

void lm_in_progress_free(struct lm_in_progress *list)
{
	kvfree(list->waits);
}

u64 lm_in_progress_prune(struct lm_in_progress *list)
{
	u64 earliest = U64_MAX;
	unsigned int i = 0;

	while (i < list->count) {
		struct lm_in_progress_wait *wait = lm_in_progress_at(list, i);

		if (lm_waiter_in_progress(wait->original, wait->copy.began)) {
			i++;
			continue;
		}
		earliest = min(earliest, wait->copy.began);
		memmove((u8 *)wait, (u8 *)lm_in_progress_at(list, --list->count), list->stride);
	}
	return earliest;
}

int lm_in_progress_add_to_scan(struct lm_scan *scan, const struct lm_probe_state *state)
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
