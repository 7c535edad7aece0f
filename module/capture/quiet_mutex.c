// SPDX-License-Identifier: GPL-2.0
#include <linux/completion.h>
#include <linux/kernel.h>

#include "capture/quiet_mutex.h"

/* A task's place in the queue, on its own stack. */
struct ticket {
	struct list_head node;
	struct completion granted;
};

void lm_quiet_mutex_init(struct lm_quiet_mutex *mutex)
{
	static struct lock_class_key key;

	spin_lock_init(&mutex->lock);
	mutex->held = false;
	INIT_LIST_HEAD(&mutex->queue);
	lockdep_init_map(&mutex->dep_map, "lm_quiet_mutex", &key, 0);
}

/* Takes the mutex and returns true if it is free. Otherwise puts @ticket in the queue. */
static bool take_or_queue(struct lm_quiet_mutex *mutex, struct ticket *ticket)
{
	bool was_free;

	might_sleep();
	lock_map_acquire(&mutex->dep_map);
	init_completion(&ticket->granted);
	spin_lock(&mutex->lock);
	was_free = !mutex->held;
	mutex->held = true;
	if (!was_free)
		list_add_tail(&ticket->node, &mutex->queue);
	spin_unlock(&mutex->lock);
	return was_free;
}

void lm_quiet_mutex_lock(struct lm_quiet_mutex *mutex)
{
	struct ticket ticket;

	if (!take_or_queue(mutex, &ticket))
		wait_for_completion(&ticket.granted);
}

int lm_quiet_mutex_lock_killable(struct lm_quiet_mutex *mutex)
{
	struct ticket ticket;
	bool granted;

	if (take_or_queue(mutex, &ticket) || !wait_for_completion_killable(&ticket.granted))
		return 0;

	/* The holder may have passed the mutex to this task just after the signal came. */
	spin_lock(&mutex->lock);
	granted = list_empty(&ticket.node);
	list_del(&ticket.node);
	spin_unlock(&mutex->lock);
	if (granted)
		return 0;
	lock_map_release(&mutex->dep_map);
	return -EINTR;
}

/* The mutex stays held as it passes to the first in the queue, so that nobody can cut in. */
void lm_quiet_mutex_unlock(struct lm_quiet_mutex *mutex)
{
	struct ticket *next;

	lock_map_release(&mutex->dep_map);
	spin_lock(&mutex->lock);
	next = list_first_entry_or_null(&mutex->queue, struct ticket, node);
	mutex->held = next;
	if (next) {
		list_del_init(&next->node);
		complete(&next->granted);
	}
	spin_unlock(&mutex->lock);
}
