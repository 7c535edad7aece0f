/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the lock that a task is waiting for, when no hook gives its address. The address
 * must be in one of the task's registers or on its stack, so each word there is tried. A
 * word is accepted only if it points at what looks like a lock with such a waiter.
 *
 * Probe context. These take no locks, and follow a word only where lm_is_safe_to_read()
 * allows.
 */
#ifndef LM_PROBE_NAMING_SEARCH_H
#define LM_PROBE_NAMING_SEARCH_H

#include <linux/ptrace.h>

/* @lock is 0 if no lock fits, and also if several do. @found tells those cases apart. */
struct lm_search {
	unsigned long lock;
	bool found;
};

/* For the current task, which is about to sleep inside percpu_down_write(). */
struct lm_search lm_search_percpu_rwsem(void);
/* For a writer that was interrupted while it spun for an rwsem, but not inside osq_lock(). */
struct lm_search lm_search_rwsem(const struct pt_regs *regs);
/* For a task that was interrupted in osq_lock(). Nothing is found if it was for a mutex. */
struct lm_search lm_search_rwsem_by_queue(const struct pt_regs *regs);
/* For code that was interrupted while it was a spinlock's first waiter. */
struct lm_search lm_search_spinlock(const struct pt_regs *regs);

#endif /* LM_PROBE_NAMING_SEARCH_H */
