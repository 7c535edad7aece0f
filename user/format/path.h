/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Rows as paths through a tree, for folded stacks and flame graphs. From the
 * root: cgroup, process, task and CPU; user frames; kernel frames; the lock;
 * and, beyond it, its holder and the holder's frames. Frames are whole functions.
 */
#ifndef LOCKMON_FORMAT_PATH_H
#define LOCKMON_FORMAT_PATH_H

#include "model/view.h"

enum step_kind {
	STEP_GROUP,
	STEP_USER,
	STEP_KERNEL,
	STEP_LOCK,
	STEP_HOLDER,
	STEP_KINDS
};

/* @name is interned. */
struct step {
	const char *name;
	enum step_kind kind;
};

struct path {
	struct step *steps;
	size_t length;
	struct amount waits;
};

/* All different, and in order of name, so that a path precedes its extensions. */
struct path_list {
	struct path *items;
	size_t count;
};

/* From the rows that are shown. */
void paths_build(struct path_list *paths, const struct view *view);
void paths_release(struct path_list *paths);

/* With no offset or module, unless the module is all that is known. Interned. */
static inline const char *function_name(const struct frame *frame)
{
	return frame->function->symbol ?: frame->function->text;
}

static inline bool steps_equal(const struct step *a, const struct step *b)
{
	return a->name == b->name && a->kind == b->kind;
}

#endif
