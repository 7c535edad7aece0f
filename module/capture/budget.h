/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Divides a capture's memory between its tables and its store. Process context. It only
 * calculates, on a state that the caller owns, so no lock is needed.
 */
#ifndef LM_CAPTURE_BUDGET_H
#define LM_CAPTURE_BUDGET_H

#include "probe/state.h"

/*
 * Sets @state's table size and reserve to suit a store of *@rows. If *@rows is 0, it is set
 * to what fits the default budget. Returns the most memory that the capture will take,
 * including @besides.
 */
size_t lm_budget_plan(struct lm_probe_state *state, size_t besides, unsigned int *rows);

#endif /* LM_CAPTURE_BUDGET_H */
