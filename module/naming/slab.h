/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Measuring the slab allocator's layout, and naming its caches. Process context; no
 * locks.
 *
 * SLUB's structures are private, so lockmon creates a cache when it loads, and searches
 * it for values that it knows. If that fails, no lock is ever found to be in a slab.
 */
#ifndef LM_NAMING_SLAB_H
#define LM_NAMING_SLAB_H

#include "probe/naming/slab.h"

void lm_slab_init(void);

/*
 * Copies the name of @cache. It fails safely if the cache has been destroyed. *@users is
 * above 1 if the kernel has merged other caches into this one.
 */
bool lm_cache_describe(const struct kmem_cache *cache, char name[LM_CACHE_NAME_LEN], int *users);

#endif /* LM_NAMING_SLAB_H */
