/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Frees the names, frames and stacks that are no longer in use, so that a command
 * can run for ever on a host where tasks and cgroups come and go.
 *
 * The caller shows a sweep everything that it still holds, and then finishes it.
 * Any other interned pointer dangles from then on, and serials change.
 */
#ifndef LOCKMON_MODEL_SWEEP_H
#define LOCKMON_MODEL_SWEEP_H

#include "model/snapshot.h"

/* Zero keeps nothing. */
struct sweep {
	struct hash_set kept;
};

/* Whether enough has been interned since the last sweep to pay for another. */
bool sweep_is_due(void);

/* These two take NULL too. */
void sweep_keep_name(struct sweep *sweep, const char *name);
void sweep_keep_stack(struct sweep *sweep, const struct stack *stack);
void sweep_keep_row(struct sweep *sweep, const struct row *row);
void sweep_keep_table(struct sweep *sweep, const struct row_table *table);
void sweep_keep_snapshot(struct sweep *sweep, const struct snapshot *snapshot);

/* Frees the rest, and releases @sweep. */
void sweep_finish(struct sweep *sweep);

#endif
