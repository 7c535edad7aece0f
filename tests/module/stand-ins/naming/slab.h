/* SPDX-License-Identifier: GPL-2.0 */
/* Replaces the module's header, which reads the slab allocator's structures. */
#ifndef LM_NAMING_SLAB_H
#define LM_NAMING_SLAB_H

#define LM_CACHE_NAME_LEN 64

struct lm_object;

bool lm_cache_describe(const struct kmem_cache *cache, char name[LM_CACHE_NAME_LEN], int *users);

#endif /* LM_NAMING_SLAB_H */
