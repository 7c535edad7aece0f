/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The locks on which source/stage.c makes waits, to prove that the sources see them. Probes
 * note such a wait here, and keep it out of all captures. Probe context; no locks.
 */
#ifndef LM_PROBE_STAGED_H
#define LM_PROBE_STAGED_H

#include <linux/semaphore.h>

#include "util/locktype.h"
#include "util/origin.h"

/**
 * struct lm_staged - one staged wait. source/stage.c owns it, and probes write only @seen.
 * @locks: the locks that are waited for
 * @holder: the task that holds one of them, or NULL
 * @waiter: the task that waits for it, or NULL
 * @seen: for each origin, the types of the waits that it has reported
 */
struct lm_staged {
	struct {
		arch_spinlock_t spinlock;
		arch_rwlock_t rwlock;
		struct mutex mutex;
		struct rw_semaphore rwsem;
		struct semaphore semaphore;
		struct rt_mutex rt_mutex;
		struct percpu_rw_semaphore percpu;
	} locks;
	const struct task_struct *holder;
	const struct task_struct *waiter;
	unsigned long seen[LM_ORIGINS];
};

extern struct lm_staged lm_staged;

/* Returns true, and notes the wait, if it is a staged one. */
static __always_inline bool lm_staged_note(unsigned long lock, enum lockmon_type type,
					   enum lm_origin origin)
{
	if (likely(lock - (unsigned long)&lm_staged.locks >= sizeof(lm_staged.locks)))
		return false;
	set_bit(type, &lm_staged.seen[origin]);
	return true;
}

static __always_inline bool lm_is_staging(const struct task_struct *task)
{
	return task == READ_ONCE(lm_staged.holder) || task == READ_ONCE(lm_staged.waiter);
}

#endif /* LM_PROBE_STAGED_H */
