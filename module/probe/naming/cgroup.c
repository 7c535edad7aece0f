// SPDX-License-Identifier: GPL-2.0
#include "probe/naming/cgroup.h"

struct lm_removed_cgroups __rcu *lm_removed_cgroups;

bool lm_cgroup_remember(struct cgroup *cgroup, const char *path)
{
	struct lm_removed_cgroups *ring = rcu_dereference_raw(lm_removed_cgroups);
	unsigned int slot;

	if (!ring || &cgroup->root->cgrp != lm_cgroup_root(true))
		return false;
	slot = ring->next++ % LM_REMOVED_CGROUPS;
	WRITE_ONCE(ring->cgroups[slot].id, 0);
	/* Pairs with recall(). */
	smp_wmb();
	strscpy(ring->cgroups[slot].path, path, LM_CGROUP_PATH_LEN);
	/* Pairs with recall(). */
	smp_store_release(&ring->cgroups[slot].id, cgroup_ino(cgroup));
	return slot % (LM_REMOVED_CGROUPS / 8) == 0;
}
