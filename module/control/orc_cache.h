/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps the unwinder's cache for as long as anything uses it. Process context; the lock is
 * inside. On a kernel with another unwinder, these do nothing.
 */
#ifndef LM_CONTROL_ORC_CACHE_H
#define LM_CONTROL_ORC_CACHE_H

int lm_orc_cache_get(void);
/* Call this once the caller's probes can no longer be running. */
void lm_orc_cache_put(void);
/* Forgets every rule, since a module has been loaded or unloaded. */
void lm_orc_cache_clear(void);

#endif /* LM_CONTROL_ORC_CACHE_H */
