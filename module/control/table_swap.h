/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Takes a CPU's table away from its probes, by sending that CPU an IPI. Process context.
 * The caller serialises, and owns the tables that it is given.
 */
#ifndef LM_CONTROL_TABLE_SWAP_H
#define LM_CONTROL_TABLE_SWAP_H

#include "probe/state.h"

/*
 * Gives @cpu the table @empty, and returns the one that it was filling, which then holds
 * every wait that had ended there. Any earlier tables follow through ->filled. Returns
 * NULL if the CPU has nothing to give; @empty then still belongs to the caller.
 */
struct lm_table *lm_table_swap(struct lm_probe_state *state, unsigned int cpu,
			       struct lm_table *empty);

#endif /* LM_CONTROL_TABLE_SWAP_H */
