/* SPDX-License-Identifier: GPL-2.0 */
/* Prints a report in exactly the layout of "perf lock contention". */
#ifndef LOCKMON_FORMAT_PERF_H
#define LOCKMON_FORMAT_PERF_H

#include "format/format.h"

/*
 * @view must be grouped by task, holder, address or cgroup, or by stack with type and
 * caller. @owners is grouped by type and holder's stack, and may be NULL.
 */
void perf_print(FILE *out, const struct view *view, const struct view *owners,
		const struct style *style);

#endif
