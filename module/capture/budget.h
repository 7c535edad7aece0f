/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Divides a capture's memory between its tables and its store. Process context. It only
 * calculates, on a state that the caller owns, so no lock is needed.
 */
#ifndef LM_CAPTURE_BUDGET_H
#define LM_CAPTURE_BUDGET_H

#include "capture/store.h"
#include "probe/state.h"

/*
 * Sets @state's table size and reserve, and the store's *@limits, to suit @rows. If that is 0,
 * they suit the default budget. Returns the most memory that the capture will take, including
 * @besides but not the tables that come and go with CPUs.
 */
size_t lm_budget_plan(struct lm_probe_state *state, size_t besides, unsigned int rows,
		      bool is_drained, struct lm_store_limits *limits);

#endif /* LM_CAPTURE_BUDGET_H */
