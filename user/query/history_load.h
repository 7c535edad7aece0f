/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a period of the history, with whatever the default capture has seen since the last file. */
#ifndef LOCKMON_QUERY_HISTORY_LOAD_H
#define LOCKMON_QUERY_HISTORY_LOAD_H

#include "query/plan.h"

/* Fills the empty @snapshot, and does not filter it. Returns 0, or -1 with an error. */
int history_load(const struct plan *plan, struct time_range period, struct snapshot *snapshot);

#endif
