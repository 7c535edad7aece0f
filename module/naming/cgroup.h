/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The cgroups that waits are charged to: those of the perf_event controller where
 * it is mounted as a v1 hierarchy, and otherwise those of the unified hierarchy.
 */
#ifndef LM_NAMING_CGROUP_H
#define LM_NAMING_CGROUP_H

#include <linux/cgroup.h>

#define LM_CGROUP_PATH_LEN 1024

#ifdef CONFIG_CGROUPS
/* Process context. A capture keeps the answer that it started with, for @v1 below. */
bool lm_cgroup_is_v1(void);
/* Returns the cgroup with a reference held, or NULL. */
struct cgroup *lm_cgroup_get(u64 id, bool v1);
/* Also finds one that was removed lately, while those are being remembered. */
bool lm_cgroup_path(u64 id, bool v1, char path[LM_CGROUP_PATH_LEN]);

/* Process context, serialised by the caller, around any lm_cgroup_remember(). */
int lm_cgroup_start(void);
void lm_cgroup_stop(void);
/*
 * For the cgroup_rmdir probe, whose calls the kernel serialises. Returns true when
 * it is time to fold, before the oldest names are forgotten.
 */
bool lm_cgroup_remember(struct cgroup *cgroup, const char *path);

/* The rest are for probes, with preemption off. */

static __always_inline struct cgroup *lm_cgroup_current(bool v1)
{
	struct css_set *set = rcu_dereference_raw(current->cgroups);

#ifdef CONFIG_CGROUP_PERF
	if (unlikely(v1))
		return set->subsys[perf_event_cgrp_id]->cgroup;
#endif
	return set->dfl_cgrp;
}

static __always_inline u64 lm_cgroup_current_id(bool v1)
{
	return cgroup_id(lm_cgroup_current(v1));
}

static __always_inline bool lm_cgroup_current_is_in(struct cgroup *ancestor, bool v1)
{
	return cgroup_is_descendant(lm_cgroup_current(v1), ancestor);
}

static inline void lm_cgroup_put(struct cgroup *cgroup)
{
	cgroup_put(cgroup);
}
#else
struct cgroup;

static inline bool lm_cgroup_is_v1(void)
{
	return false;
}

static inline struct cgroup *lm_cgroup_get(u64 id, bool v1)
{
	return NULL;
}

static inline bool lm_cgroup_path(u64 id, bool v1, char path[LM_CGROUP_PATH_LEN])
{
	return false;
}

static inline u64 lm_cgroup_current_id(bool v1)
{
	return 0;
}

static inline bool lm_cgroup_current_is_in(struct cgroup *ancestor, bool v1)
{
	return false;
}

static inline void lm_cgroup_put(struct cgroup *cgroup)
{
}
#endif

#endif /* LM_NAMING_CGROUP_H */
