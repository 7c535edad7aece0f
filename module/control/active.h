/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Adds captures to the list that probes serve, and removes them. Process context. The
 * caller serialises all of these; attach.c does so with its mutex.
 */
#ifndef LM_CONTROL_ACTIVE_H
#define LM_CONTROL_ACTIVE_H

#include "probe/active.h"

/* Prepares what all captures share. Call it before the first probe is attached. */
int lm_active_start(void);
/* Frees that again, once the last probe has finished running. */
void lm_active_stop(void);
/* Call this whenever a module is loaded or unloaded. */
void lm_active_forget_code(void);

void lm_active_add(struct lm_probe_state *state);
/* Call this after changing the sources of a state that is on the list. */
void lm_active_update(void);
/* Waits for the probes that are running, so that none uses @state after this returns. */
void lm_active_remove(struct lm_probe_state *state);

#endif /* LM_CONTROL_ACTIVE_H */
