/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decides which waits a capture counts. Probe context, with interrupts on or off; no
 * locks.
 *
 * The probe state owns its filter, which control/filter.c builds. Once probes can see it,
 * it changes only to follow what it names: forks update its sets of tasks, and cgroups and
 * locks come and go (see control/follow.h). Each such change is one atomic write.
 */
#ifndef LM_PROBE_FILTER_H
#define LM_PROBE_FILTER_H

#include <linux/cpumask.h>

#include "probe/naming/cgroup.h"
#include "probe/context.h"
#include "probe/naming/lock_name.h"

/* A set that is NULL, or a count that is 0, accepts every wait. */
struct lm_filter {
	u32 types;
	bool events_only;	/* as in LOCKMON_A_EVENTS_ONLY */
	bool has_more;	/* it tests more than @types, @classes and @min_wait */
	bool has_classes;	/* it tests @classes or @caches */
	bool all_cgroups;	/* one of the paths is the root's */
	u64 min_wait;
	unsigned long lowest_lock;	/* the bounds of @ranges, to reject a lock quickly */
	unsigned long highest_lock;
	unsigned long *cpus;
	unsigned long *processes;	/* by global id */
	unsigned long *threads;
	unsigned int nr_cgroups;
	unsigned int nr_ranges;
	unsigned int nr_caches;
	struct cgroup *cgroups[LOCKMON_MAX_TERMS];	/* NULL while its path has none */
	struct lockmon_range ranges[LOCKMON_MAX_TERMS];	/* ends at 0 while its module is gone */
	const char *paths[LOCKMON_MAX_TERMS];		/* of @cgroups; NULL until they are known */
	struct lm_following *following;			/* only for process context */
	DECLARE_BITMAP(classes, LM_MAX_CLASSES);
	char caches[LOCKMON_MAX_TERMS][LM_CACHE_NAME_LEN];
};

void lm_filter_fork(struct lm_filter *filter, const struct task_struct *parent,
		    const struct task_struct *child);

/* These are for cgroups in the hierarchy that waits are charged to. */
void lm_filter_cgroup_made(struct lm_filter *filter, struct cgroup *cgroup, const char *path);
void lm_filter_cgroup_removed(struct lm_filter *filter, const struct cgroup *cgroup);

static inline bool lm_filter_follows_tasks(const struct lm_filter *filter)
{
	return filter->processes || filter->threads;
}

static __always_inline bool lm_filter_has_address(const struct lm_filter *filter,
						  unsigned long lock)
{
	const struct lockmon_range *range = filter->ranges, *end = range + filter->nr_ranges;

	for (; range < end; range++)
		if (lock >= READ_ONCE(range->start) && lock < READ_ONCE(range->end))
			return true;
	return false;
}

/* Whether @lock might pass. If the filter has classes, lm_filter_wants_class() decides. */
static __always_inline bool lm_filter_may_want_lock(const struct lm_filter *filter,
						    unsigned long lock)
{
	return !filter->nr_ranges || filter->has_classes || lm_filter_has_address(filter, lock);
}

/* Call this only if the filter has classes, and only during a wait for @lock. */
bool lm_filter_wants_class(const struct lm_filter *filter, unsigned long lock,
			   enum lockmon_type type);

/* Call this only if the filter has cgroups. */
static __always_inline bool lm_filter_wants_cgroup(const struct lm_filter *filter)
{
	unsigned long left = filter->nr_cgroups;
	struct cgroup *own, *wanted;

	if (!lm_in_task())
		return false;

	rcu_read_lock_sched_notrace();
	own = lm_cgroup_of(current);
	do
		wanted = READ_ONCE(*(filter->cgroups + left - 1));
	while (!(wanted && lm_cgroup_is_in(own, wanted)) && --left);
	rcu_read_unlock_sched_notrace();
	return left || filter->all_cgroups;
}

static __always_inline bool lm_filter_wants_task(const struct lm_filter *filter)
{
	return ((filter->processes && test_bit(current->tgid, filter->processes)) ||
		(filter->threads && test_bit(current->pid, filter->threads))) && lm_in_task();
}

/* Whether the filter can reject a lock's wait as it begins. */
static inline bool lm_filter_rejects_early(const struct lm_filter *filter)
{
	return filter->has_more || filter->has_classes || ~filter->types & LM_EVENT_TYPES;
}

/* Applies the tests on who is waiting, and where. */
static __always_inline bool lm_filter_wants_context(const struct lm_filter *filter)
{
	return (!filter->nr_cgroups || lm_filter_wants_cgroup(filter)) &&
	       (!lm_filter_follows_tasks(filter) || lm_filter_wants_task(filter)) &&
	       (!filter->cpus || test_bit(raw_smp_processor_id(), filter->cpus));
}

/* Applies every test except the lock's class and the wait's length. */
static __always_inline bool lm_filter_wants(const struct lm_filter *filter, unsigned long lock,
					    enum lockmon_type type)
{
	if (!lm_types_have(filter->types, type))
		return false;
	if (likely(!filter->has_more))
		return true;
	return lock >= filter->lowest_lock && lock <= filter->highest_lock &&
	       lm_filter_wants_context(filter) && lm_filter_may_want_lock(filter, lock);
}

/* Applies every test on the lock. @lock is 0 if there is none, or if it is unknown. */
bool lm_filter_wants_lock(const struct lm_filter *filter, unsigned long lock,
			  enum lockmon_type type);

#endif /* LM_PROBE_FILTER_H */
