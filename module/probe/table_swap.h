/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The part of a table swap that runs on the table's CPU. Probe context: it runs in an
 * IPI, under the same rules as a probe. For a CPU that is offline, any other may run it.
 * control/table_swap.c calls it, and owns the request.
 */
#ifndef LM_PROBE_TABLE_SWAP_H
#define LM_PROBE_TABLE_SWAP_H

#include "probe/state.h"

struct lm_table_swap {
	struct lm_probe_state *state;
	struct lm_probe_cpu *cpu;
	struct lm_table *table;		/* the empty one going in, and the CPU's coming out */
};

/* Counts the waits that have ended, then swaps. @data is a struct lm_table_swap. */
void lm_table_swap_here(void *data);

#endif /* LM_PROBE_TABLE_SWAP_H */
