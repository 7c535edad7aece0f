/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which slab object an address is in.
 *
 * SLUB's structures are private, so their layout is measured at load time, on a
 * cache of our own. If that fails, no address is ever found in a slab.
 */
#ifndef LM_NAMING_SLAB_H
#define LM_NAMING_SLAB_H

#include "compat/compat.h"

#define LM_CACHE_NAME_LEN 48

/* Offsets of the fields that are needed. */
struct lm_slab_layout {
	bool known;
	unsigned int cache_in_page;
	unsigned int size;
	unsigned int left_pad;
	unsigned int users;
	unsigned int name;
};

extern struct lm_slab_layout lm_slab_layout;

/* Small enough to travel in registers. */
struct lm_object {
	const struct kmem_cache *cache;
	unsigned long start;
};

void lm_slab_init(void);

/*
 * Process context. The cache may be gone, in which case this fails. @users is
 * above 1 if other caches were merged into it.
 */
bool lm_cache_describe(const struct kmem_cache *cache, char name[LM_CACHE_NAME_LEN], int *users);

/* The rest are for probes, on memory that is known to be in use. */

static __always_inline int lm_cache_field(const struct kmem_cache *cache, unsigned int offset)
{
	return *(const int *)((const u8 *)cache + offset);
}

static inline const char *lm_cache_name(const struct kmem_cache *cache)
{
	return *(const char *const *)((const u8 *)cache + lm_slab_layout.name);
}

/* Of an object's slot, so no less than the object's own. */
static __always_inline unsigned int lm_cache_size(const struct kmem_cache *cache)
{
	return lm_cache_field(cache, lm_slab_layout.size);
}

static __always_inline bool lm_cache_is_merged(const struct kmem_cache *cache)
{
	return lm_cache_field(cache, lm_slab_layout.users) > 1;
}

/* @address is in the linear map. */
static __always_inline bool lm_object_find(struct lm_object *object, unsigned long address)
{
	struct page *page = virt_to_head_page((const void *)address);
	unsigned int offset;

	/* KFENCE puts an object anywhere in its page. */
	if (!lm_slab_layout.known || !PageSlab(page) || is_kfence_address((const void *)address))
		return false;
	object->cache = *(struct kmem_cache **)((u8 *)page + lm_slab_layout.cache_in_page);
	offset = address - (unsigned long)page_address(page) -
		 lm_cache_field(object->cache, lm_slab_layout.left_pad);
	object->start = address - offset % lm_cache_size(object->cache);
	return true;
}

#endif /* LM_NAMING_SLAB_H */
