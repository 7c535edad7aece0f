/* SPDX-License-Identifier: GPL-2.0 */
/* Replaces the module's header, which needs the layout of the kernel's locks. */
#ifndef LM_COMPAT_LOCKS_H
#define LM_COMPAT_LOCKS_H

#define LM_MUTEX_INNER	8
#define LM_RWSEM_INNER	8
#define LM_RWBASE_INNER	0
#define LM_PCPU_INNER	8

/* The test of holders sets this. */
extern bool owners_run;

#define lm_mutex_owner_runs(lock)	((void)(lock), owners_run)
#define lm_rwsem_is_read_held(lock)	((void)(lock), false)
#define lm_spinlock_has_waiters(lock)	((void)(lock), false)

#endif /* LM_COMPAT_LOCKS_H */
