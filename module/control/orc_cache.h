/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Allocates the unwinder's cache, of which there is one for all captures. Process
 * context; the caller serialises. Built only with LM_HAVE_ORC.
 */
#ifndef LM_CONTROL_ORC_CACHE_H
#define LM_CONTROL_ORC_CACHE_H

/* No probe may be running during these two. */
int lm_orc_cache_alloc(void);
void lm_orc_cache_free(void);
/* Forgets every rule, because a module has been loaded or unloaded. Probes may be running. */
void lm_orc_cache_clear(void);

#endif /* LM_CONTROL_ORC_CACHE_H */
