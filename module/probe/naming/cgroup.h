/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The host's cgroups, by id, so that naming one takes the same time however many there are. The
 * table holds a reference to each, and keeps it for a few seconds after the cgroup is removed,
 * until its waits have been named. Only the inline functions exist without CONFIG_CGROUPS.
 *
 * Probe context, or process context under RCU. naming/cgroup.c owns the table, and the caller is
 * one of its users. Slots are claimed atomically.
 */
#ifndef LM_PROBE_NAMING_CGROUP_H
#define LM_PROBE_NAMING_CGROUP_H

#include <linux/irq_work.h>

#include "compat/cgroup.h"

/**
 * struct lm_cgroups - the table
 * @hierarchy: the version 1 hierarchy that waits are charged to, or NULL for the unified one
 * @root_id: the id of its root, which has no slot
 * @size: how many @slots there are, a power of two
 * @slots: a cgroup is within a few places of its id's hash
 * @removed: a bit for each slot whose cgroup has been removed
 * @expiring: the same, for those that are to be let go next
 * @nr_removed: counts the bits in @removed
 * @on_removal: is queued when that grows
 */
struct lm_cgroups {
	const struct cgroup_root *hierarchy;
	u64 root_id;
	unsigned int size;
	struct cgroup **slots;
	unsigned long *removed;
	unsigned long *expiring;
	atomic_t nr_removed;
	struct irq_work *on_removal;
};

extern struct lm_cgroups lm_cgroups;

struct cgroup *lm_cgroup_of_v1(const struct task_struct *task);

static __always_inline struct cgroup *lm_cgroup_of(const struct task_struct *task)
{
	return likely(!IS_ENABLED(CONFIG_CGROUPS) || !lm_cgroups.hierarchy) ?
	       lm_cgroup_in_v2(task) : lm_cgroup_of_v1(task);
}

static __always_inline u64 lm_cgroup_id_of(const struct task_struct *task)
{
	return lm_cgroup_id(lm_cgroup_of(task));
}

/* Whether @cgroup is in the hierarchy that waits are charged to. */
bool lm_cgroup_is_charged(const struct cgroup *cgroup);
bool lm_cgroup_is_removed(const struct cgroup *cgroup);

/* Returns NULL for the root, and for an id that the table does not have. */
struct cgroup *lm_cgroup_find(u64 id);

/* Puts @cgroup in the table, unless it is there already or there is no room. */
void lm_cgroup_add(struct cgroup *cgroup);
void lm_cgroup_note_removal(struct cgroup *cgroup);

#endif /* LM_PROBE_NAMING_CGROUP_H */
