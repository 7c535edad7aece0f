/* SPDX-License-Identifier: GPL-2.0 */
/* A task's cgroup in one hierarchy. Any context; no locks. Hold off RCU, or preemption. */
#ifndef LM_COMPAT_CGROUP_H
#define LM_COMPAT_CGROUP_H

#include <linux/cgroup.h>

#ifdef CONFIG_CGROUPS

/* No host has more hierarchies than this. */
#define LM_MAX_HIERARCHIES 32

/* The kernel's private struct cgrp_cset_link. A css_set has one for each hierarchy. */
struct lm_cgroup_link {
	struct cgroup *cgroup;
	struct css_set *set;
	struct list_head in_cgroup;
	struct list_head in_set;
};

/*
 * Returns the cgroup that @set has in the hierarchy after the one at *@at, and moves that on.
 * Begin with the head of the set's list. Returns NULL at the end.
 *
 * Links are freed with no grace period, when the set's last task leaves it or their hierarchy is
 * destroyed. So nothing that was read from one is followed unless it was still listed afterwards.
 */
static __always_inline struct cgroup *lm_cgroup_next(struct css_set *set, struct list_head **at)
{
	struct list_head *before = *at, *node = READ_ONCE_NOCHECK(before->next);
	const struct lm_cgroup_link *link = container_of(node, struct lm_cgroup_link, in_set);
	struct cgroup *cgroup;

	smp_rmb();	/* see above */
	if (node == &set->cgrp_links || (unsigned long)node < PAGE_OFFSET ||
	    !refcount_read(&set->refcount) || READ_ONCE_NOCHECK(link->set) != set)
		return NULL;

	*at = node;
	cgroup = READ_ONCE_NOCHECK(link->cgroup);
	smp_rmb();	/* see above */
	return refcount_read(&set->refcount) && READ_ONCE_NOCHECK(before->next) == node ? cgroup : NULL;
}

/*
 * @hierarchy is a version 1 one, which is only compared. The links of the oldest hierarchies come
 * first, and systemd mounts its own first. If the task is moved meanwhile, this looks once more.
 */
static inline struct cgroup *lm_cgroup_in_v1(const struct task_struct *task,
					     const struct cgroup_root *hierarchy)
{
	struct css_set *set = NULL;
	struct cgroup *cgroup = NULL;
	struct list_head *at = NULL;
	unsigned int step;

	for (step = 0; step < 2 * LM_MAX_HIERARCHIES; step++) {
		if (!cgroup) {
			set = rcu_dereference_raw(task->cgroups);
			at = &set->cgrp_links;
		}
		cgroup = lm_cgroup_next(set, &at);
		if (cgroup && cgroup->root == hierarchy)
			return cgroup;
	}
	return &cgrp_dfl_root.cgrp;
}

static __always_inline struct cgroup *lm_cgroup_in_v2(const struct task_struct *task)
{
	return rcu_dereference_raw(task->cgroups)->dfl_cgrp;
}

#define lm_cgroup_id		cgroup_ino
#define lm_cgroup_is_in		cgroup_is_descendant

static inline bool lm_cgroup_is_perf_events(const struct cgroup *cgroup)
{
#ifdef CONFIG_CGROUP_PERF
	return cgroup->root->subsys_mask & BIT(perf_event_cgrp_id);
#else
	return false;
#endif
}

#else

struct cgroup;
struct cgroup_root;

#define lm_cgroup_in_v2(task)			((void)(task), (struct cgroup *)NULL)
#define lm_cgroup_id(cgroup)			((void)(cgroup), 0)
#define lm_cgroup_is_in(cgroup, ancestor)	((void)(cgroup), (void)(ancestor), false)

#endif

#endif /* LM_COMPAT_CGROUP_H */
