/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The part of naming that must be done during the wait, because it reads the memory
 * around the lock, which may be freed afterwards. The fold does the rest, with naming/.
 * Probe context; no locks or references.
 */
#ifndef LM_PROBE_NAMING_LOCK_NAME_H
#define LM_PROBE_NAMING_LOCK_NAME_H

#include "compat/fields.tried.h"
#include "probe/naming/members.h"
#include "util/key.h"

/* The lock fields of struct lm_key. It is small enough to be returned in registers. */
struct lm_lock_name {
	u64 value;
	u16 offset;
	u8 kind;
};

struct lm_lock_name lm_lock_name_by_memory(unsigned long lock, enum lockmon_type type);

/* Returns the global id of the process whose mmap_lock this is, or 0. */
u32 lm_mmap_lock_process(unsigned long lock);

static __always_inline struct lm_lock_name lm_lock_class(unsigned int class)
{
	return (struct lm_lock_name){ .kind = LM_LOCK_CLASS, .offset = class };
}

static __always_inline struct lm_lock_name lm_lock_name(unsigned long lock, enum lockmon_type type)
{
	if (lm_is_own_mmap_lock(lock))
		return lm_lock_class(LM_CLASS_MMAP_LOCK);
	if (lm_is_own_siglock(lock))
		return lm_lock_class(LM_CLASS_SIGLOCK);
	return lm_lock_name_by_memory(lock, type);
}

/* Returns the global id of the process that owns @lock, which @key names, or 0. */
static __always_inline u32 lm_lock_process(unsigned long lock, const struct lm_key *key)
{
	if ((lm_is_own_mmap_lock(lock) && !(current->flags & PF_KTHREAD)) ||
	    lm_is_own_siglock(lock))
		return current->tgid;
	if (key->lock_kind != LM_LOCK_CLASS || key->lock_offset != LM_CLASS_MMAP_LOCK)
		return 0;
	/* Under PREEMPT_RT a writer may wait for the rt-mutex inside it. */
	if (key->type == LOCKMON_TYPE_RT_MUTEX)
		lock -= LM_RWBASE_INNER;
	return lm_mmap_lock_process(lock);
}

#endif /* LM_PROBE_NAMING_LOCK_NAME_H */
