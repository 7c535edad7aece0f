/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps a running filter on what it was given: a cgroup by its path, and a lock in a module by its
 * symbol. It also finds the parts of a filter that can match nothing at present.
 *
 * Process context. The filter owns its struct lm_following. No lock is needed, since a module's
 * notifiers run one at a time, and change only the ranges that are that module's.
 */
#ifndef LM_CONTROL_FOLLOW_H
#define LM_CONTROL_FOLLOW_H

#include <linux/module.h>

#include "naming/symbol.h"
#include "probe/state.h"

/* A range whose module has been unloaded. @size is 0 if it was all of its variable. */
struct lm_followed_lock {
	struct lm_saved_symbol saved;
	size_t size;
};

/**
 * struct lm_following - what a filter was given, by the index of each cgroup or range
 * @cgroup_ids: the cgroups that existed then
 * @subpaths: what to add to their paths, or NULL
 * @locks: NULL until the range's module is first unloaded
 * @live_task: the id of one of the filter's tasks, which was alive when it was last looked at
 * @misses: how many searches in a row have found none alive
 */
struct lm_following {
	u64 cgroup_ids[LOCKMON_MAX_TERMS];
	const char *subpaths[LOCKMON_MAX_TERMS];
	struct lm_followed_lock *locks[LOCKMON_MAX_TERMS];
	pid_t live_task;
	unsigned int misses;
};

/* Call this once probes use @filter. It fails with -ENOENT if one of the ids is no cgroup's. */
int lm_follow_cgroups(struct lm_filter *filter);

/* @module has reached @module_state. A delay is not followed, but ends with its lock. */
void lm_follow_module(struct lm_probe_state *state, struct module *module,
		      enum module_state module_state);

void lm_follow_free(struct lm_filter *filter);

/* These return the first name that matches nothing, or NULL. A lock's may be empty. */
const char *lm_follow_missing_cgroup(const struct lm_filter *filter);
const char *lm_follow_missing_lock(const struct lm_filter *filter);

bool lm_follow_tasks_are_gone(const struct lm_filter *filter);

#endif /* LM_CONTROL_FOLLOW_H */
