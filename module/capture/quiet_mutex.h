/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A sleeping lock that lockmon does not report. Waiting for an ordinary mutex or
 * semaphore fires the contention probes, so lockmon's readers would appear in their own
 * reports. This one waits on a completion instead.
 *
 * Process context. Waiters get it in the order in which they came, and lockdep sees it.
 */
#ifndef LM_CAPTURE_QUIET_MUTEX_H
#define LM_CAPTURE_QUIET_MUTEX_H

#include <linux/list.h>
#include <linux/lockdep.h>
#include <linux/spinlock.h>

struct lm_quiet_mutex {
	spinlock_t lock;	/* guards the next two */
	bool held;
	struct list_head queue;
	struct lockdep_map dep_map;
};

/* All of these mutexes are in one lockdep class. */
void lm_quiet_mutex_init(struct lm_quiet_mutex *mutex);
void lm_quiet_mutex_lock(struct lm_quiet_mutex *mutex);
/* Returns -EINTR, without the mutex, if the task is killed while it waits. */
int __must_check lm_quiet_mutex_lock_killable(struct lm_quiet_mutex *mutex);
void lm_quiet_mutex_unlock(struct lm_quiet_mutex *mutex);

#endif /* LM_CAPTURE_QUIET_MUTEX_H */
