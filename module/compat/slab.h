/* SPDX-License-Identifier: GPL-2.0 */
/* Older kernels give each memory cgroup a copy of each slab cache. Any context; no locks. */
#ifndef LM_COMPAT_SLAB_H
#define LM_COMPAT_SLAB_H

#include <linux/kobject.h>
#include <linux/slab.h>

#include "compat/compat.h"

#if defined(LM_HAVE_MEMCG_CACHES) && defined(CONFIG_MEMCG) && defined(CONFIG_SLUB)
/* Some of those kernels made this private, though their struct kmem_cache still needs it. */
#ifndef LM_HAVE_MEMCG_CACHE_PARAMS
struct memcg_cache_params {
	struct kmem_cache *root_cache;
};
#endif

#include <linux/slub_def.h>

/* Returns the cache that @cache is a copy of, or else @cache. */
static __always_inline const struct kmem_cache *lm_root_cache(const struct kmem_cache *cache)
{
	return cache->memcg_params.root_cache ?: cache;
}
#else
static __always_inline const struct kmem_cache *lm_root_cache(const struct kmem_cache *cache)
{
	return cache;
}
#endif

#endif /* LM_COMPAT_SLAB_H */
