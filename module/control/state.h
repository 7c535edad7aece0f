/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Allocates and frees a probe state. Process context. The capture owns the state, and no
 * lock is needed, since probes do not see it until it is attached.
 */
#ifndef LM_CONTROL_STATE_H
#define LM_CONTROL_STATE_H

#include "probe/state.h"

/*
 * Before these three, set @filter, @ns, @dims, @depth, @table_size and @reserve.count. The CPUs'
 * tables are left to the fold.
 */
size_t lm_probe_cpu_size(const struct lm_probe_state *state);
size_t lm_probe_state_size(const struct lm_probe_state *state);
int lm_probe_state_init(struct lm_probe_state *state);
/* Call this once no probe uses @state, even if lm_probe_state_init() failed or was never called. */
void lm_probe_state_free(struct lm_probe_state *state);

/* Counts the waits lost for @reason on all CPUs. Probes may be running. */
u64 lm_probe_state_lost(const struct lm_probe_state *state, enum lockmon_loss reason);

/* A reader needs a workspace of its own. @buffer has lm_workspace_size() bytes. */
size_t lm_workspace_size(const struct lm_probe_state *state);
void lm_workspace_init(struct lm_workspace *workspace, const struct lm_probe_state *state,
		       u64 *buffer);

#endif /* LM_CONTROL_STATE_H */
