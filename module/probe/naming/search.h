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

#include "uapi/lockmon.h"

/* @lock is 0 if no lock fits, and also if several do. @found tells those cases apart. */
struct lm_search {
	unsigned long lock;
	bool found;
};

/* Returns where a search of @task's stack that begins at @sp should end. */
unsigned long lm_search_end(const struct task_struct *task, unsigned long sp);

/* Whether @lock, which may be any number, is a percpu-rwsem that a writer holds or wants. */
bool lm_percpu_rwsem_has_writer(unsigned long lock);
/* For a @task that waits in percpu_down_write(), above @sp, for a grace period or for readers. */
struct lm_search lm_search_percpu_rwsem(const struct task_struct *task, unsigned long sp);
/*
 * For code that was interrupted as it spun for a mutex or an rwsem, or as a spinlock's first
 * waiter. @in_osq says that it was in osq_lock().
 */
struct lm_search lm_search_spinner(const struct pt_regs *regs, enum lockmon_type type, bool in_osq);

#endif /* LM_PROBE_NAMING_SEARCH_H */
