/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A task's cgroup. Any context, unless marked otherwise; no locks.
 *
 * Waits are charged to cgroups of the perf_event controller if that is mounted as a v1
 * hierarchy, which is what @v1 says, and otherwise to those of the unified hierarchy.
 */
#ifndef LM_COMPAT_CGROUP_H
#define LM_COMPAT_CGROUP_H

#include <linux/cgroup.h>

#ifdef CONFIG_CGROUPS
/* The caller must be in an RCU read-side section, or have preemption off. */
static __always_inline struct cgroup *lm_cgroup_of(const struct task_struct *task, bool v1)
{
	struct css_set *set = rcu_dereference_raw(task->cgroups);

#ifdef CONFIG_CGROUP_PERF
	if (unlikely(v1))
		return set->subsys[perf_event_cgrp_id]->cgroup;
#endif
	return set->dfl_cgrp;
}

static __always_inline u64 lm_cgroup_id_of(const struct task_struct *task, bool v1)
{
	return cgroup_ino(lm_cgroup_of(task, v1));
}

static __always_inline bool lm_cgroup_current_is_in(struct cgroup *ancestor, bool v1)
{
	return cgroup_is_descendant(lm_cgroup_of(current, v1), ancestor);
}

static inline void lm_cgroup_put(struct cgroup *cgroup)
{
	cgroup_put(cgroup);
}

static inline struct cgroup *lm_cgroup_root(bool v1)
{
	return &lm_cgroup_of(current, v1)->root->cgrp;
}

/* Process context. A capture asks once, and passes the answer as @v1 from then on. */
static inline bool lm_cgroup_is_v1(void)
{
	bool v1;

	rcu_read_lock();
	v1 = lm_cgroup_root(true) != &cgrp_dfl_root.cgrp;
	rcu_read_unlock();
	return v1;
}
#else
struct cgroup;

static inline bool lm_cgroup_is_v1(void)
{
	return false;
}

static inline u64 lm_cgroup_id_of(const struct task_struct *task, bool v1)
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

#endif /* LM_COMPAT_CGROUP_H */
