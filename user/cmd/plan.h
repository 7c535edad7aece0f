/* SPDX-License-Identifier: GPL-2.0 */
/* Turns options into a capture: filters go to the kernel wherever they can. */
#ifndef LOCKMON_CMD_PLAN_H
#define LOCKMON_CMD_PLAN_H

#include "cmd/session.h"

/*
 * Fills in the zeroed @spec, which borrows from @options, to keep @dims and what
 * the filters that it leaves out need. *@applied gets the FILTER_* that it has.
 * Fails if a filter names something that this host does not have.
 */
int plan_capture(struct session *session, const struct options *options, uint32_t dims,
		 struct capture_spec *spec, uint32_t *applied);

/* For a capture that is running already: which of -C, -p and -G name only what exists. */
uint32_t plan_existing(const struct session *session, const struct filter *filter);
/* The same for -L. That can be slow, so it is enough if @snapshot has the locks. */
bool plan_locks_exist(struct session *session, const struct filter *filter,
		      const struct snapshot *snapshot);

#endif
