/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The members of kernel structures that are read only in order to name locks. Any
 * context. These take no locks and no references.
 *
 * Include fields.tried.h, which the build makes from this file. There, a function that
 * does not compile against the target's headers returns 0 or false instead. So write each
 * one such that this answer costs a name and nothing more.
 */
#ifndef LM_COMPAT_FIELDS_H
#define LM_COMPAT_FIELDS_H

#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/mmzone.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>

static __always_inline size_t lm_offset_of_mmap_lock(void)
{
	return offsetof(struct mm_struct, mmap_lock);
}

/* Only kernels before 5.10 call it by this name. */
static __always_inline size_t lm_offset_of_mmap_sem(void)
{
	return offsetof(struct mm_struct, mmap_sem);
}

#define LM_MMAP_LOCK_OFFSET (lm_offset_of_mmap_lock() ?: lm_offset_of_mmap_sem())

/* These two only compare addresses, so they are safe in a task with no mm or no sighand. */
static __always_inline bool lm_is_own_mmap_lock(unsigned long lock)
{
	return lock == (unsigned long)current->mm + LM_MMAP_LOCK_OFFSET;
}

static __always_inline bool lm_is_own_siglock(unsigned long lock)
{
	return lock == (unsigned long)rcu_access_pointer(current->sighand) +
		       offsetof(struct sighand_struct, siglock);
}

/* Only kernels with memory cgroups note an mm's owner. The task may have been freed. */
static inline const struct task_struct *lm_mm_owner(const struct mm_struct *mm)
{
	return rcu_dereference_raw(mm->owner);
}

static inline const struct task_struct *lm_mmap_lock_owner(unsigned long lock)
{
	return lm_mm_owner((const struct mm_struct *)(lock - LM_MMAP_LOCK_OFFSET));
}

/* An inode's own address space points back at it. @start may be any readable memory. */
static __always_inline bool lm_is_inode(unsigned long start)
{
	const struct inode *inode = (const struct inode *)start;

	return inode->i_data.host == inode;
}

/* A page table's lock is in struct page, which newer kernels overlay with struct ptdesc. */
static inline size_t lm_ptdesc_lock_offset(void)
{
	return offsetof(struct ptdesc, ptl);
}

static inline size_t lm_page_lock_offset(void)
{
	return offsetof(struct page, ptl);
}

/* The address of the boot CPU's fair run queue, which is a member of its private struct rq. */
static inline unsigned long lm_boot_cfs_rq(void)
{
	return (unsigned long)init_task.se.cfs_rq;
}

static inline bool lm_is_zone_lock(const struct pglist_data *node, unsigned long lock)
{
	unsigned int i;

	for (i = 0; i < MAX_NR_ZONES; i++)
		if (lock == (unsigned long)&node->node_zones[i].lock)
			return true;
	return false;
}

/* A node's LRU lock is in its lruvec or, on older kernels, in the node itself. */
static inline bool lm_is_lruvec_lock(const struct pglist_data *node, unsigned long lock)
{
	return lock == (unsigned long)&node->__lruvec.lru_lock;
}

static inline bool lm_is_node_lru_lock(const struct pglist_data *node, unsigned long lock)
{
	return lock == (unsigned long)&node->lru_lock;
}

#endif /* LM_COMPAT_FIELDS_H */
