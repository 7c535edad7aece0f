// SPDX-License-Identifier: GPL-2.0
#include <linux/pid_namespace.h>

#include "naming/cgroup.h"
#include "util/memory.h"

/* The table is at most a quarter full at first, and has room for what a host of its size may run. */
#define MIN_SLOTS	16384U
#define SLOTS_PER_CPU	128

/* The walk leaves RCU after this many cgroups. */
#define BATCH		32

/* Guards @users, and the table's coming and going. A scan must not wait for any sleeping lock. */
static DEFINE_SPINLOCK(users_lock);
static unsigned int users;

static bool is_systemds(const struct cgroup *cgroup)
{
	return !strcmp(cgroup->root->name, "systemd");
}

/*
 * Returns the root of the hierarchy that systemd uses, which has a cgroup for its own process. On a
 * hybrid host both do, but containers may be only in the old one. Without systemd, this is the
 * hierarchy that perf would use. Hold the RCU read lock.
 */
static struct cgroup *choose_root(void)
{
	const struct task_struct *init = READ_ONCE(init_pid_ns.child_reaper);
	struct css_set *set = rcu_dereference(init->cgroups);
	struct cgroup *named = NULL, *perf = NULL, *cgroup;
	struct list_head *at = &set->cgrp_links;
	unsigned int i;

	for (i = 0; i < LM_MAX_HIERARCHIES && (cgroup = lm_cgroup_next(set, &at)); i++) {
		if (is_systemds(cgroup))
			named = cgroup;
		else if (lm_cgroup_is_perf_events(cgroup))
			perf = cgroup;
	}

	cgroup = set->dfl_cgrp;
	if (!cgroup->level || (named && named->level))
		cgroup = named ?: perf ?: set->dfl_cgrp;
	return &cgroup->root->cgrp;
}

/* Hold the RCU read lock. */
static struct cgroup *present_root(void)
{
	return READ_ONCE(users) ? &lm_cgroup_of(current)->root->cgrp : choose_root();
}

u32 lm_cgroups_features(void)
{
	const struct cgroup *root;
	u32 features = 0;

	rcu_read_lock();
	root = present_root();
	if (root->root != &cgrp_dfl_root)
		features = is_systemds(root) ? LOCKMON_F_CGROUP_SYSTEMD : LOCKMON_F_CGROUP_V1;
	rcu_read_unlock();
	return features;
}

static unsigned int slots_wanted(void)
{
	unsigned int count;

	rcu_read_lock();
	count = READ_ONCE(present_root()->nr_descendants);
	rcu_read_unlock();
	return roundup_pow_of_two(max3(MIN_SLOTS, 4 * count, SLOTS_PER_CPU * num_online_cpus()));
}

static size_t size_of(unsigned int slots)
{
	return slots * sizeof(struct cgroup *) + 2 * slots / BITS_PER_BYTE;
}

size_t lm_cgroups_size(void)
{
	return size_of(slots_wanted());
}

/* Takes a reference. If there is no table, *@fresh becomes it, unless that is NULL. */
static bool get_or_install(struct cgroup ***fresh, unsigned int size)
{
	struct cgroup *root;
	bool got;

	spin_lock(&users_lock);
	got = users || *fresh;
	if (!users && got) {
		rcu_read_lock();
		root = choose_root();
		lm_cgroups.hierarchy = root->root == &cgrp_dfl_root ? NULL : root->root;
		lm_cgroups.root_id = cgroup_ino(root);
		rcu_read_unlock();
		lm_cgroups.size = size;
		swap(lm_cgroups.slots, *fresh);
		lm_cgroups.removed = (unsigned long *)(lm_cgroups.slots + size);
		lm_cgroups.expiring = lm_cgroups.removed + BITS_TO_LONGS(size);
		atomic_set(&lm_cgroups.nr_removed, 0);
	}
	WRITE_ONCE(users, users + got);
	spin_unlock(&users_lock);
	return got;
}

int lm_cgroups_get(void)
{
	unsigned int size = slots_wanted();
	struct cgroup **fresh = NULL;

	if (get_or_install(&fresh, size))
		return 0;

	fresh = lm_alloc_large(size_of(size));
	if (!get_or_install(&fresh, size))
		return -ENOMEM;
	vfree(fresh);
	return 0;
}

void lm_cgroups_put(void)
{
	struct cgroup **unused = NULL;
	unsigned int slot;

	spin_lock(&users_lock);
	WRITE_ONCE(users, users - 1);
	if (!users)
		swap(lm_cgroups.slots, unused);
	slot = lm_cgroups.size;
	spin_unlock(&users_lock);

	while (unused && slot--) {
		if (unused[slot]) {
			cgroup_put(unused[slot]);
			cond_resched();
		}
	}
	vfree(unused);
}

/* Goes down if it can, and otherwise along. Not every kernel exports its own way to do so. */
static struct cgroup_subsys_state *next_in_tree(struct cgroup_subsys_state *css)
{
	struct cgroup_subsys_state *next = list_first_or_null_rcu(&css->children, typeof(*css), sibling);

	for (; !next && css->parent; css = css->parent)
		next = list_next_or_null_rcu(&css->parent->children, &css->sibling, typeof(*css),
					     sibling);
	return next;
}

void lm_cgroups_fill(void)
{
	struct cgroup_subsys_state *css;
	unsigned int count = 0;

	rcu_read_lock();
	for (css = &present_root()->self; css; css = next_in_tree(css)) {
		/* Older kernels put a new cgroup in the tree before it has an id. Its probe will add it. */
		if (READ_ONCE(css->cgroup->kn) && !lm_cgroup_is_removed(css->cgroup))
			lm_cgroup_add(css->cgroup);

		/* A cgroup stays in the tree for as long as there is a reference to it. */
		if (++count < BATCH || !css_tryget(css))
			continue;
		rcu_read_unlock();
		cond_resched();
		rcu_read_lock();
		css_put(css);
		count = 0;
	}
	rcu_read_unlock();
}

bool lm_cgroups_are_expiring(void)
{
	return !bitmap_empty(lm_cgroups.expiring, lm_cgroups.size);
}

bool lm_cgroups_mark_expiring(void)
{
	unsigned int i;

	atomic_set(&lm_cgroups.nr_removed, 0);
	for (i = 0; i < BITS_TO_LONGS(lm_cgroups.size); i++)
		if (READ_ONCE(lm_cgroups.removed[i]))
			lm_cgroups.expiring[i] |= xchg(&lm_cgroups.removed[i], 0);
	return lm_cgroups_are_expiring();
}

void lm_cgroups_expire(void)
{
	struct cgroup *cgroup;
	unsigned int slot;

	for_each_set_bit(slot, lm_cgroups.expiring, lm_cgroups.size) {
		__clear_bit(slot, lm_cgroups.expiring);
		/* A removal may be noted twice, and the slot may have a new cgroup by the second time. */
		cgroup = READ_ONCE(lm_cgroups.slots[slot]);
		if (!cgroup || !lm_cgroup_is_removed(cgroup))
			continue;
		WRITE_ONCE(lm_cgroups.slots[slot], NULL);
		cgroup_put(cgroup);
		cond_resched();
	}
}

bool lm_cgroup_path(u64 id, char path[LOCKMON_MAX_PATH])
{
	struct cgroup *cgroup;

	strscpy(path, id == lm_cgroups.root_id ? "/" : "", LOCKMON_MAX_PATH);
	rcu_read_lock();
	cgroup = lm_cgroup_find(id);
	/* The result is ignored, as kernels differ in it. A path that is too long is cut short. */
	if (cgroup)
		cgroup_path(cgroup, path, LOCKMON_MAX_PATH);
	rcu_read_unlock();
	return path[0];
}

bool lm_cgroup_exists(u64 id)
{
	const struct cgroup *cgroup;
	bool exists;

	rcu_read_lock();
	cgroup = lm_cgroup_find(id);
	exists = cgroup ? !lm_cgroup_is_removed(cgroup) : id == lm_cgroups.root_id;
	rcu_read_unlock();
	return exists;
}
