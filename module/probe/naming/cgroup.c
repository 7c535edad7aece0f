// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>

#include "probe/naming/cgroup.h"

#define MAX_STEPS 32

struct lm_cgroups lm_cgroups __read_mostly;

struct cgroup *lm_cgroup_of_v1(const struct task_struct *task)
{
	return lm_cgroup_in_v1(task, lm_cgroups.hierarchy);
}

bool lm_cgroup_is_charged(const struct cgroup *cgroup)
{
	return cgroup->root == (lm_cgroups.hierarchy ?: &cgrp_dfl_root);
}

bool lm_cgroup_is_removed(const struct cgroup *cgroup)
{
	return !(READ_ONCE(cgroup->self.flags) & CSS_ONLINE);
}

static unsigned int slot_for(u64 id, unsigned int step)
{
	return (hash_64(id, ilog2(lm_cgroups.size)) + step) & (lm_cgroups.size - 1);
}

struct cgroup *lm_cgroup_find(u64 id)
{
	struct cgroup *cgroup;
	unsigned int step;

	for (step = 0; step < MAX_STEPS; step++) {
		cgroup = READ_ONCE(lm_cgroups.slots[slot_for(id, step)]);
		if (cgroup && cgroup_ino(cgroup) == id)
			return cgroup;
	}
	return NULL;
}

void lm_cgroup_add(struct cgroup *cgroup)
{
	u64 id = cgroup_ino(cgroup);
	unsigned int step;

	if (!cgroup->level || !lm_cgroup_is_charged(cgroup) || lm_cgroup_find(id) ||
	    !cgroup_tryget(cgroup))
		return;

	for (step = 0; step < MAX_STEPS; step++) {
		if (cmpxchg(&lm_cgroups.slots[slot_for(id, step)], NULL, cgroup))
			continue;
		/* The probe for its removal may have come too early to find it. */
		if (lm_cgroup_is_removed(cgroup))
			lm_cgroup_note_removal(cgroup);
		return;
	}
	cgroup_put(cgroup);
}

void lm_cgroup_note_removal(struct cgroup *cgroup)
{
	unsigned int step, slot;

	/* Two callers may have added it at once, so look at every place. */
	for (step = 0; step < MAX_STEPS; step++) {
		slot = slot_for(cgroup_ino(cgroup), step);
		if (READ_ONCE(lm_cgroups.slots[slot]) != cgroup)
			continue;
		set_bit(slot, lm_cgroups.removed);
		atomic_inc(&lm_cgroups.nr_removed);
		irq_work_queue(lm_cgroups.on_removal);
	}
}
