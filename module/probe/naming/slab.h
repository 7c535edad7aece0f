/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the slab object that contains an address. Probe context; no locks.
 *
 * The memory must be known to be in use, as a lock is during a wait for it. The layout is
 * written once, by naming/slab.c, when the module loads.
 */
#ifndef LM_PROBE_NAMING_SLAB_H
#define LM_PROBE_NAMING_SLAB_H

#include "compat/memory.h"
#include "compat/slab.h"

#define LM_CACHE_NAME_LEN 48

/* The offsets of fields in struct page and in SLUB's private struct kmem_cache. */
struct lm_slab_layout {
	bool known;
	unsigned int cache_in_page;
	unsigned int size;
	unsigned int left_pad;
	unsigned int users;
	unsigned int name;
};

extern struct lm_slab_layout lm_slab_layout;

/* This is passed by value, which keeps it in registers. */
struct lm_slab_object {
	const struct kmem_cache *cache;
	unsigned long start;
};

static __always_inline int lm_cache_field(const struct kmem_cache *cache, unsigned int offset)
{
	return *(const int *)((const u8 *)cache + offset);
}

static inline const char *lm_cache_name(const struct kmem_cache *cache)
{
	return *(const char *const *)((const u8 *)cache + lm_slab_layout.name);
}

/* The size of each object's slot, which includes any padding. */
static __always_inline unsigned int lm_cache_size(const struct kmem_cache *cache)
{
	return lm_cache_field(cache, lm_slab_layout.size);
}

static __always_inline bool lm_cache_is_merged(const struct kmem_cache *cache)
{
	return lm_cache_field(cache, lm_slab_layout.users) > 1;
}

/* @address must be in the linear map. Returns false if it is not in a slab. */
static __always_inline bool lm_slab_object_find(struct lm_slab_object *object,
						unsigned long address)
{
	struct page *page = virt_to_head_page((const void *)address);
	unsigned int offset;

	/* KFENCE may put an object anywhere in its page, so its start cannot be calculated. */
	if (!lm_slab_layout.known || !PageSlab(page) || is_kfence_address((const void *)address))
		return false;
	object->cache = *(struct kmem_cache **)((u8 *)page + lm_slab_layout.cache_in_page);
	/* A lock that was only guessed may be in a slab that is being freed. */
	smp_rmb();
	if (!PageSlab(page) || !object->cache)
		return false;
	object->cache = lm_root_cache(object->cache);
	offset = address - (unsigned long)page_address(page) -
		 lm_cache_field(object->cache, lm_slab_layout.left_pad);
	object->start = address - offset % lm_cache_size(object->cache);
	return true;
}

#endif /* LM_PROBE_NAMING_SLAB_H */
