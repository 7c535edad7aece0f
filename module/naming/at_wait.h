/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The part of naming a lock that needs the lock's memory, and so must be done by
 * a probe, during the wait. at_fold.h has the rest.
 */
#ifndef LM_NAMING_AT_WAIT_H
#define LM_NAMING_AT_WAIT_H

#include <linux/sched/signal.h>

#include "naming/members.h"
#include "util/key.h"

/* Small enough to come back in registers. The fields are struct lm_key's. */
struct lm_lock_name {
	u64 value;
	u16 offset;
	u8 kind;
};

struct lm_lock_name lm_lock_name_by_memory(unsigned long lock, enum lockmon_type type);

/* The global id of the process whose mmap_lock this is, or 0. */
u32 lm_mmap_lock_process(unsigned long lock);

static __always_inline struct lm_lock_name lm_lock_class(unsigned int class)
{
	return (struct lm_lock_name){ .kind = LM_LOCK_CLASS, .value = class };
}

/* These only compare addresses, so a task with no mm or no sighand does no harm. */
static __always_inline bool lm_is_own_mmap_lock(unsigned long lock)
{
	return lock == (unsigned long)current->mm + offsetof(struct mm_struct, mmap_lock);
}

static __always_inline bool lm_is_own_siglock(unsigned long lock)
{
	return lock == (unsigned long)rcu_access_pointer(current->sighand) +
		       offsetof(struct sighand_struct, siglock);
}

static __always_inline struct lm_lock_name lm_lock_name(unsigned long lock, enum lockmon_type type)
{
	if (lm_is_own_mmap_lock(lock))
		return lm_lock_class(LM_CLASS_MMAP_LOCK);
	if (lm_is_own_siglock(lock))
		return lm_lock_class(LM_CLASS_SIGLOCK);
	return lm_lock_name_by_memory(lock, type);
}

/* Outside slabs, only spinlocks that are allocated are ever known by who takes them. */
static inline bool lm_lock_may_be_named_by_caller(const struct lm_key *key)
{
	if (key->lock_kind != LM_LOCK_ADDRESS)
		return key->lock_kind == LM_LOCK_SLAB;
	return (key->type == LOCKMON_TYPE_SPINLOCK || key->type == LOCKMON_TYPE_RT_MUTEX) &&
	       (lm_is_linear(key->lock) || is_vmalloc_addr((const void *)key->lock));
}

/* The global id of the process that @lock, as named in @key, belongs to; or 0. */
static __always_inline u32 lm_lock_process(unsigned long lock, const struct lm_key *key)
{
	if ((lm_is_own_mmap_lock(lock) && !(current->flags & PF_KTHREAD)) || lm_is_own_siglock(lock))
		return current->tgid;
	if (key->lock_kind != LM_LOCK_CLASS || key->lock != LM_CLASS_MMAP_LOCK)
		return 0;
	/* Under PREEMPT_RT a writer may wait for the rt-mutex inside it. */
	return lm_mmap_lock_process(lock - (key->type == LOCKMON_TYPE_RT_MUTEX ? LM_RWBASE_INNER : 0));
}

#endif /* LM_NAMING_AT_WAIT_H */
