/* SPDX-License-Identifier: GPL-2.0 */
/* Sets of lock types, and facts about them. Any context; there is no state. */
#ifndef LM_UTIL_LOCKTYPE_H
#define LM_UTIL_LOCKTYPE_H

#include <linux/bits.h>

#include "compat/locks.h"
#include "uapi/lockmon.h"

#define LM_TYPE(name)	(1U << LOCKMON_TYPE_##name)
#define LM_RWLOCK_TYPES	(LM_TYPE(RWLOCK_READ) | LM_TYPE(RWLOCK_WRITE))
#define LM_RWSEM_TYPES	(LM_TYPE(RWSEM_READ) | LM_TYPE(RWSEM_WRITE))
#define LM_RT_RW_TYPES	(LM_TYPE(RWLOCK_RT_READ) | LM_TYPE(RWLOCK_RT_WRITE))
#define LM_PCPU_TYPES	(LM_TYPE(PCPU_SEM_READ) | LM_TYPE(PCPU_SEM_WRITE))
#define LM_READ_TYPES	(LM_TYPE(RWLOCK_READ) | LM_TYPE(RWSEM_READ) | \
			 LM_TYPE(RWLOCK_RT_READ) | LM_TYPE(PCPU_SEM_READ))
#define LM_ALL_TYPES	((1U << LOCKMON_TYPE_COUNT) - 1)
/* The types that the locks' own tracepoints and kprobes report. */
#define LM_EVENT_TYPES	(LM_ALL_TYPES & ~LOCKMON_SLEEP_TYPES)
/* The types that have waits which only the scheduler shows. */
#define LM_SCHEDULER_TYPES (LOCKMON_SLEEP_TYPES | LM_TYPE(PCPU_SEM_WRITE))
/* The types whose waiters spin before they sleep, and those whose waiters never sleep. */
#define LM_OPTIMISTIC_TYPES (LM_TYPE(MUTEX) | LM_RWSEM_TYPES)
#define LM_SPINNING_TYPES (LM_TYPE(SPINLOCK) | LM_RWLOCK_TYPES)

/* The types that a wait has on this kernel, for a spinlock_t, a mutex, and so on. */
#define LM_IF_RT(rt, other)	(IS_ENABLED(CONFIG_PREEMPT_RT) ? (rt) : (other))
#define LM_TYPES_OF_SPINLOCK	LM_IF_RT(LM_TYPE(RT_MUTEX), LM_TYPE(SPINLOCK))
#define LM_TYPES_OF_MUTEX	LM_IF_RT(LM_TYPE(RT_MUTEX), LM_TYPE(MUTEX))
#define LM_TYPES_OF_RWLOCK	LM_IF_RT(LM_RT_RW_TYPES, LM_RWLOCK_TYPES)
#define LM_TYPES_OF_RWSEM	LM_IF_RT(LM_RT_RW_TYPES, LM_RWSEM_TYPES)
/* The types that no lock has on this kernel. */
#define LM_ABSENT_TYPES \
	(LM_IF_RT(LM_RWLOCK_TYPES | LM_OPTIMISTIC_TYPES, LM_RT_RW_TYPES) | LM_TYPE(UNKNOWN))

/* Masking the shift costs nothing, and stops UBSAN from adding a check. */
static __always_inline bool lm_types_have(u32 types, enum lockmon_type type)
{
	return types >> (type & 31) & 1;
}

/* Whether a waiter stays on its CPU, with preemption off, until the wait ends. */
static inline bool lm_type_spins(enum lockmon_type type)
{
	return type <= LOCKMON_TYPE_RWLOCK_WRITE;
}

/* Returns the offset of the inner lock that the waiters for a sleeping lock take. */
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
