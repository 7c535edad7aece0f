/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Frees the names, frames and stacks that are no longer in use, so that a command
 * can run for ever on a host where tasks and cgroups come and go.
 *
 * The caller shows a sweep everything that it still holds, and then finishes it.
 * Any other interned pointer dangles from then on, and serials change.
 */
#ifndef LOCKMON_MODEL_INTERN_GC_H
#define LOCKMON_MODEL_INTERN_GC_H

#include "model/snapshot.h"

/* Zero keeps nothing. */
struct intern_gc {
	struct hash_set kept;
};

/* Whether enough has been interned since the last sweep to pay for another. */
bool gc_is_due(void);

/* These two take NULL too. */
void gc_keep_name(struct intern_gc *gc, const char *name);
void gc_keep_stack(struct intern_gc *gc, const struct stack *stack);
void gc_keep_row(struct intern_gc *gc, const struct row *row);
void gc_keep_table(struct intern_gc *gc, const struct row_table *table);
void gc_keep_snapshot(struct intern_gc *gc, const struct snapshot *snapshot);

/* Frees the rest, and releases @sweep. */
void gc_finish(struct intern_gc *gc);

#endif
