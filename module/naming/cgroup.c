// SPDX-License-Identifier: GPL-2.0
#include "compat/rcu.h"
#include "naming/cgroup.h"
#include "util/memory.h"

/* Goes down if it can, and otherwise along. Not every kernel exports its own way to do so. */
static struct cgroup_subsys_state *next_in_tree(struct cgroup_subsys_state *css)
{
	struct cgroup_subsys_state *next = list_first_or_null_rcu(&css->children, typeof(*css), sibling);

	for (; !next && css->parent; css = css->parent)
		next = list_next_or_null_rcu(&css->parent->children, &css->sibling, typeof(*css),
					     sibling);
	return next;
}

/* The caller holds the RCU read lock. */
static struct cgroup *find(u64 id, bool v1)
{
	struct cgroup_subsys_state *css;

	for (css = &lm_cgroup_root(v1)->self; css; css = next_in_tree(css))
		if (cgroup_ino(css->cgroup) == id)
			return css->cgroup;
	return NULL;
}

struct cgroup *lm_cgroup_get(u64 id, bool v1)
{
	struct cgroup *cgroup;

	rcu_read_lock();
	cgroup = find(id, v1);
	if (cgroup && !css_tryget_online(&cgroup->self))
		cgroup = NULL;
	rcu_read_unlock();
	return cgroup;
}

static bool recall(u64 id, char path[LM_CGROUP_PATH_LEN])
{
	struct lm_removed_cgroups *ring = rcu_dereference(lm_removed_cgroups);
	unsigned int i;

	for (i = 0; ring && i < LM_REMOVED_CGROUPS; i++) {
		/* This and the barrier below pair with those in lm_cgroup_remember(). */
		if (smp_load_acquire(&ring->cgroups[i].id) != id)
			continue;
		strscpy(path, ring->cgroups[i].path, LM_CGROUP_PATH_LEN);
		/* If the id has changed, the entry was overwritten while its path was copied. */
		smp_rmb();
		return READ_ONCE(ring->cgroups[i].id) == id;
	}
	return false;
}

bool lm_cgroup_path(u64 id, bool v1, char path[LM_CGROUP_PATH_LEN])
{
	struct cgroup *cgroup;
	bool found;

	rcu_read_lock();
	cgroup = find(id, v1);
	path[0] = '\0';
	/* The result is ignored, as kernels differ in it. A path that is too long is cut short. */
	if (cgroup)
		cgroup_path(cgroup, path, LM_CGROUP_PATH_LEN);
	found = path[0] || (v1 == lm_cgroup_is_v1() && recall(id, path));
	rcu_read_unlock();
	return found;
}

int lm_cgroup_start(void)
{
	struct lm_removed_cgroups *ring = lm_alloc_large(sizeof(*ring));

	rcu_assign_pointer(lm_removed_cgroups, ring);
	return ring ? 0 : -ENOMEM;
}

void lm_cgroup_stop(void)
{
	struct lm_removed_cgroups *ring = rcu_dereference_protected(lm_removed_cgroups, true);

	RCU_INIT_POINTER(lm_removed_cgroups, NULL);
	lm_synchronize();
	vfree(ring);
}
