/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A garbage collector for interned names, frames and stacks. Without it, top and -I would
 * grow for ever on a host where tasks and cgroups come and go.
 *
 * The caller marks everything that it still holds with gc_keep_*(), and then calls
 * gc_finish(). That frees everything unmarked, so any other interned pointer dangles. It
 * also renumbers the serials of frames and stacks.
 */
#ifndef LOCKMON_MODEL_INTERN_GC_H
#define LOCKMON_MODEL_INTERN_GC_H

#include "model/snapshot.h"

/* The set of marked objects. Start with a zeroed struct. */
struct intern_gc {
	struct hash_set kept;
};

/* Whether enough has been interned since the last collection to make another worthwhile. */
bool gc_is_due(void);

/* These two take NULL too. */
void gc_keep_name(struct intern_gc *gc, const char *name);
void gc_keep_stack(struct intern_gc *gc, const struct stack *stack);
void gc_keep_row(struct intern_gc *gc, const struct row *row);
void gc_keep_table(struct intern_gc *gc, const struct row_table *table);
void gc_keep_stalls(struct intern_gc *gc, const struct stalls *stalls);
void gc_keep_snapshot(struct intern_gc *gc, const struct snapshot *snapshot);

/* Frees everything that was not marked, and releases @gc. */
void gc_finish(struct intern_gc *gc);

#endif
