// SPDX-License-Identifier: GPL-2.0
#include "probe/filter.h"

/* This writes only if the bit changes, so that unrelated forks dirty no shared cache line. */
static void update_bit(unsigned long *set, pid_t id, bool value)
{
	if (test_bit(id, set) != value)
		assign_bit(id, set, value);
}

/* Ids are reused, so a new task also clears any bit that an old one left set. */
void lm_filter_fork(struct lm_filter *filter, const struct task_struct *parent,
		    const struct task_struct *child)
{
	if (filter->processes && child->pid == child->tgid)
		update_bit(filter->processes, child->tgid,
			   test_bit(parent->tgid, filter->processes));
	if (filter->threads)
		update_bit(filter->threads, child->pid, false);
}

void lm_filter_cgroup_made(struct lm_filter *filter, struct cgroup *cgroup, const char *path)
{
	const char *wanted;
	unsigned int i;

	for (i = 0; i < filter->nr_cgroups; i++) {
		/* Pairs with lm_follow_cgroups(). */
		wanted = smp_load_acquire(&filter->paths[i]);
		if (wanted && !strcmp(wanted, path))
			WRITE_ONCE(filter->cgroups[i], cgroup);
	}
}

/* The filter holds no reference. The cgroup is freed only after a grace period. */
void lm_filter_cgroup_removed(struct lm_filter *filter, const struct cgroup *cgroup)
{
	unsigned int i;

	for (i = 0; i < filter->nr_cgroups; i++)
		if (READ_ONCE(filter->cgroups[i]) == cgroup)
			WRITE_ONCE(filter->cgroups[i], NULL);
}

static bool has_cache_of(const struct lm_filter *filter, unsigned long lock)
{
	struct lm_slab_object object;
	unsigned int i;

	if (!filter->nr_caches || !lm_is_linear(lock) || !lm_slab_object_find(&object, lock))
		return false;
	for (i = 0; i < filter->nr_caches; i++)
		if (!strncmp(lm_cache_name(object.cache), filter->caches[i], LM_CACHE_NAME_LEN))
			return true;
	return false;
}

bool lm_filter_wants_class(const struct lm_filter *filter, unsigned long lock,
			   enum lockmon_type type)
{
	struct lm_lock_name name = lm_lock_name(lock, type);

	return (name.kind == LM_LOCK_CLASS && test_bit(name.offset, filter->classes)) ||
	       lm_filter_has_address(filter, lock) || has_cache_of(filter, lock);
}

bool lm_filter_wants_lock(const struct lm_filter *filter, unsigned long lock,
			  enum lockmon_type type)
{
	if (filter->has_classes)
		return lock && lm_filter_wants_class(filter, lock, type);
	return !filter->nr_ranges || (lock && lm_filter_has_address(filter, lock));
}
