/* SPDX-License-Identifier: GPL-2.0 */
/* The --waiting report: each wait in progress, its holder, and who that holder waits for. */
#ifndef LOCKMON_FORMAT_WAITING_H
#define LOCKMON_FORMAT_WAITING_H

#include "format/format.h"

/*
 * Lists the waiters, oldest first. Chains also run through those that the filters left
 * out. Returns 0, or -1 with an error.
 */
int waiting_print(FILE *out, const struct snapshot *snapshot, const struct view_spec *spec,
		  const struct style *style, bool json);

#endif
