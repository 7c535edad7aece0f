/* SPDX-License-Identifier: GPL-2.0 */
/* Changes the list of active probe states. Process context; source/attach.c serialises. */
#ifndef LM_CONTROL_ACTIVE_H
#define LM_CONTROL_ACTIVE_H

#include "probe/active.h"

/* Call this before the first probe is attached. */
void lm_active_reset(void);

void lm_active_add(struct lm_probe_state *state);
/* Call this after changing the sources of a state that is on the list. */
void lm_active_update(void);
/* No probe uses @state after this returns. */
void lm_active_remove(struct lm_probe_state *state);

#endif /* LM_CONTROL_ACTIVE_H */
