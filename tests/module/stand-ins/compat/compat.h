/* SPDX-License-Identifier: GPL-2.0 */
/* Replaces the module's header, which needs the layout of the kernel's locks. */
#ifndef LM_COMPAT_COMPAT_H
#define LM_COMPAT_COMPAT_H

#define LM_HAVE_CONTENTION_TRACEPOINTS 1

#define LM_MUTEX_INNER	8
#define LM_RWSEM_INNER	8
#define LM_RWBASE_INNER	0

#define lm_is_linear(address) ((void)(address), false)

struct percpu_rw_semaphore {
	struct {
		int lock;
	} waiters;
};

#endif /* LM_COMPAT_COMPAT_H */
