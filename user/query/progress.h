/* SPDX-License-Identifier: GPL-2.0 */
/* The progress line that a terminal shows during a capture. A zeroed struct shows nothing. */
#ifndef LOCKMON_QUERY_PROGRESS_H
#define LOCKMON_QUERY_PROGRESS_H

#include "query/query.h"

struct progress {
	bool enabled;
	bool drawn;
	uint64_t duration;	/* 0 if open-ended */
};

void progress_start(struct progress *progress, const struct query *query, uint64_t duration);
/* @waits is left out while it is 0. */
void progress_show(struct progress *progress, uint64_t elapsed, uint64_t waits);
void progress_erase(struct progress *progress);

#endif
