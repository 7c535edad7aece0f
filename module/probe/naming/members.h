/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Recognises a lock as a member of a kernel structure, by its offset in its slab object.
 *
 * Probe context; no locks. naming/members.c owns the tables, and fills them in when the
 * module loads. Probes write nothing but lm_object_type's @cache.
 */
#ifndef LM_PROBE_NAMING_MEMBERS_H
#define LM_PROBE_NAMING_MEMBERS_H

#include "probe/naming/slab.h"
#include "util/key.h"
#include "util/locktype.h"

/*
 * A class is the number of a name. Each member has an even one, and the next number is
 * for that member's inner spinlock.
 */
#define LM_MAX_CLASSES		256

/* These have fixed numbers, because lock_name.h also recognises them by address. */
#define LM_CLASS_MMAP_LOCK	0
#define LM_CLASS_SIGLOCK	2
#define LM_CLASS_PAGE_TABLE	4

/**
 * struct lm_object_type - how to recognise a slab object as one of the kernel's structures
 * @size: the smallest slot that can hold it
 * @cache_name: its own cache, or NULL. Being in that cache is enough, unless the kernel has
 *	merged others into it.
 * @check: decides when the cache does not; may be NULL
 * @cache: the cache called @cache_name, once a probe has come across it
 * @is_bare: it is one large lock and nothing else. No other object that small has such a
 *	lock, so it needs no check even in a merged cache.
 * @has_inode: it may be anywhere in its slab object, and is found by way of its inode
 * @inode_offset: where that inode is in it
 */
struct lm_object_type {
	size_t size;
	const char *cache_name;
	bool (*check)(struct lm_slab_object object);
	const struct kmem_cache *cache;
	bool is_bare;
	bool has_inode;
	size_t inode_offset;
};

/* A lock of one of @types, at @offset in an object of @object_type, is of @class. */
struct lm_candidate {
	const struct lm_candidate *next;
	struct lm_object_type *object_type;
	int offset;	/* from the object's start, or from its inode */
	u16 types;
	u16 class;
};

#define LM_CANDIDATE_LISTS	512
#define LM_INODE_CANDIDATES	10

extern const struct lm_candidate *lm_candidates[LM_CANDIDATE_LISTS];
/* Each filesystem embeds its inodes at a different offset, so these are listed by lock type. */
extern struct lm_candidate lm_inode_candidates[LM_PROBE_TYPES][LM_INODE_CANDIDATES];

/* Locks are 4-byte aligned, which leaves a spare bit to give spinlocks lists of their own. */
static inline unsigned int lm_candidate_list(unsigned int offset, bool spinlock)
{
	return (offset / sizeof(u16) + spinlock) % LM_CANDIDATE_LISTS;
}

/* Returns the class of @lock, which is in @object, or -1. Call it during the wait. */
int lm_member_class(struct lm_slab_object object, unsigned long lock, enum lockmon_type type);

#endif /* LM_PROBE_NAMING_MEMBERS_H */
