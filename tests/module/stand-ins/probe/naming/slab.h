/* SPDX-License-Identifier: GPL-2.0 */
/* Replaces the module's header, which reads the slab allocator's structures. */
#ifndef LM_PROBE_NAMING_SLAB_H
#define LM_PROBE_NAMING_SLAB_H

#define LM_CACHE_NAME_LEN 64

#define lm_is_linear(address) ((void)(address), false)

struct lm_slab_object;

#endif /* LM_PROBE_NAMING_SLAB_H */
