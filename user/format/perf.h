/* SPDX-License-Identifier: GPL-2.0 */
/* The output of "perf lock contention", to the column. */
#ifndef LOCKMON_FORMAT_PERF_H
#define LOCKMON_FORMAT_PERF_H

#include "format/format.h"

/*
 * @view is by one of stack (with type and caller), task, holder, address and
 * cgroup. @owners, by type and holder's stack, may be NULL.
 */
void perf_print(FILE *out, const struct view *view, const struct view *owners,
		const struct style *style);

#endif
