/* SPDX-License-Identifier: GPL-2.0 */
/* Facts about lock types, and sets of them. Any context. */
#ifndef LM_UTIL_LOCKTYPE_H
#define LM_UTIL_LOCKTYPE_H

#include <linux/bits.h>
#include <linux/percpu-rwsem.h>

#include "compat/compat.h"
#include "uapi/lockmon.h"

#define LM_TYPE(name)	(1U << LOCKMON_TYPE_##name)
#define LM_RWLOCK_TYPES	(LM_TYPE(RWLOCK_READ) | LM_TYPE(RWLOCK_WRITE))
#define LM_RWSEM_TYPES	(LM_TYPE(RWSEM_READ) | LM_TYPE(RWSEM_WRITE))
#define LM_RT_RW_TYPES	(LM_TYPE(RWLOCK_RT_READ) | LM_TYPE(RWLOCK_RT_WRITE))
#define LM_PCPU_TYPES	(LM_TYPE(PCPU_SEM_READ) | LM_TYPE(PCPU_SEM_WRITE))
#define LM_READ_TYPES	(LM_TYPE(RWLOCK_READ) | LM_TYPE(RWSEM_READ) | \
			 LM_TYPE(RWLOCK_RT_READ) | LM_TYPE(PCPU_SEM_READ))
#define LM_ALL_TYPES	((1U << LOCKMON_TYPE_COUNT) - 1)

#define LM_PCPU_INNER	offsetof(struct percpu_rw_semaphore, waiters.lock)

/* The mask is free, and spares kernels built with UBSAN a check. */
static __always_inline bool lm_types_have(u32 types, enum lockmon_type type)
{
	return types >> (type & 31) & 1;
}

/* Whether a waiter stays on its CPU, with preemption off, until the wait ends. */
static inline bool lm_type_spins(enum lockmon_type type)
{
	return type <= LOCKMON_TYPE_RWLOCK_WRITE;
}

/* Where, in a sleeping lock, is the lock that its waiters take as they wait. */
static inline size_t lm_type_inner_offset(enum lockmon_type type)
{
	if (type == LOCKMON_TYPE_MUTEX)
		return LM_MUTEX_INNER;
	if (BIT(type) & LM_RWSEM_TYPES)
		return LM_RWSEM_INNER;
	if (BIT(type) & LM_RT_RW_TYPES)
		return LM_RWBASE_INNER;
	return BIT(type) & LM_PCPU_TYPES ? LM_PCPU_INNER : 0;
}

#endif /* LM_UTIL_LOCKTYPE_H */
