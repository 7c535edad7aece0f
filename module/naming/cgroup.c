// SPDX-License-Identifier: GPL-2.0
#include "naming/cgroup.h"
#include "util/memory.h"

#define REMOVED_KEPT 64

/* A container may be gone before the waits that it made are folded. */
struct removed_ring {
	struct rcu_head rcu;
	unsigned int next;
	struct {
		u64 id;
		char path[LM_CGROUP_PATH_LEN];
	} cgroups[REMOVED_KEPT];
};

static struct removed_ring __rcu *removed;

/* The rest of this file reads under RCU. */
static struct cgroup *hierarchy_root(bool v1)
{
	return &lm_cgroup_current(v1)->root->cgrp;
}

bool lm_cgroup_is_v1(void)
{
	bool v1;

	rcu_read_lock();
	v1 = hierarchy_root(true) != &cgrp_dfl_root.cgrp;
	rcu_read_unlock();
	return v1;
}

static struct cgroup *find(u64 id, bool v1)
{
	struct cgroup_subsys_state *css, *root = &hierarchy_root(v1)->self;

	css_for_each_descendant_pre(css, root)
		if (cgroup_id(css->cgroup) == id)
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
	struct removed_ring *ring = rcu_dereference(removed);
	unsigned int i;

	for (i = 0; ring && i < REMOVED_KEPT; i++) {
		/* This and the barrier below pair with those in lm_cgroup_remember(). */
		if (smp_load_acquire(&ring->cgroups[i].id) != id)
			continue;
		strscpy(path, ring->cgroups[i].path, LM_CGROUP_PATH_LEN);
		/* The path is good only if the entry is the same after it. */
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
	/* A path that is too long is cut short, whatever this returns. */
	if (cgroup)
		cgroup_path(cgroup, path, LM_CGROUP_PATH_LEN);
	found = path[0] || (v1 == lm_cgroup_is_v1() && recall(id, path));
	rcu_read_unlock();
	return found;
}

int lm_cgroup_start(void)
{
	struct removed_ring *ring = lm_alloc_large(sizeof(*ring));

	rcu_assign_pointer(removed, ring);
	return ring ? 0 : -ENOMEM;
}

void lm_cgroup_stop(void)
{
	struct removed_ring *ring = rcu_replace_pointer(removed, NULL, true);

	kvfree_rcu(ring, rcu);
}

bool lm_cgroup_remember(struct cgroup *cgroup, const char *path)
{
	struct removed_ring *ring = rcu_dereference_raw(removed);
	unsigned int slot;

	if (!ring || &cgroup->root->cgrp != hierarchy_root(true))
		return false;
	slot = ring->next++ % REMOVED_KEPT;
	WRITE_ONCE(ring->cgroups[slot].id, 0);
	/* Pairs with recall(). */
	smp_wmb();
	strscpy(ring->cgroups[slot].path, path, LM_CGROUP_PATH_LEN);
	/* Pairs with recall(). */
	smp_store_release(&ring->cgroups[slot].id, cgroup_id(cgroup));
	return slot % (REMOVED_KEPT / 8) == 0;
}
