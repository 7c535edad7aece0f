/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns rows into paths through a tree, for folded stacks and flame graphs. From the root,
 * a path has the cgroup, process, task and CPU; the user frames; the kernel frames; the
 * lock; and then the holder and its frames. Frames have no offsets.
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

/* The paths are distinct and sorted by name, so a path comes before any that extends it. */
struct path_list {
	struct path *items;
	size_t count;
};

/* Builds the paths of the rows that @view shows. paths_release() frees them. */
void paths_build(struct path_list *paths, const struct view *view);
void paths_release(struct path_list *paths);

/* The interned function name, or the module's name if that is all that is known. */
static inline const char *function_name(const struct frame *frame)
{
	return frame->function->symbol ?: frame->function->text;
}

static inline bool steps_equal(const struct step *a, const struct step *b)
{
	return a->name == b->name && a->kind == b->kind;
}

#endif
