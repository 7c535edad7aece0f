/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which waits a capture counts. A filter is built in process context and does not
 * change once probes can see it, except that forks update its sets of tasks.
 */
#ifndef LM_PROBE_FILTER_H
#define LM_PROBE_FILTER_H

#include <linux/cpumask.h>

#include "naming/at_wait.h"
#include "naming/cgroup.h"
#include "probe/context.h"

/* A NULL set or a zero count lets everything through. */
struct lm_filter {
	u32 types;
	bool has_more;	/* than @types, @classes and @min_wait */
	bool has_classes;	/* or caches */
	bool cgroup_v1;
	u64 min_wait;
	unsigned long lowest_lock;	/* the bounds of @ranges, for a quick no */
	unsigned long highest_lock;
	unsigned long *cpus;
	unsigned long *processes;	/* by global id */
	unsigned long *threads;
	unsigned int nr_cgroups;
	unsigned int nr_ranges;
	unsigned int nr_caches;
	struct cgroup *cgroups[LOCKMON_MAX_TERMS];
	struct lockmon_range ranges[LOCKMON_MAX_TERMS];
	DECLARE_BITMAP(classes, LM_MAX_CLASSES);
	char caches[LOCKMON_MAX_TERMS][LM_CACHE_NAME_LEN];
};

/* Returns a filter that lets everything through, or NULL. */
struct lm_filter *lm_filter_alloc(void);
void lm_filter_free(struct lm_filter *filter);
size_t lm_filter_size(const struct lm_filter *filter);

/* These fail with -ENOENT if there is no such thing, and otherwise with -ENOMEM. */
int lm_filter_add_cpu(struct lm_filter *filter, u32 cpu);
/* @id is in the caller's pid namespace. */
int lm_filter_add_process(struct lm_filter *filter, u32 id);
int lm_filter_add_thread(struct lm_filter *filter, u32 id);
/*
 * Each of these three at most LOCKMON_MAX_TERMS times. A class may be "&cache".
 * Classes come before ranges.
 */
int lm_filter_add_class(struct lm_filter *filter, const char *name);
int lm_filter_add_cgroup(struct lm_filter *filter, u64 id);
void lm_filter_add_range(struct lm_filter *filter, struct lockmon_range range);

/* The rest are for probes, in any context. */

void lm_filter_fork(struct lm_filter *filter, const struct task_struct *parent,
		    const struct task_struct *child);

static inline bool lm_filter_follows_tasks(const struct lm_filter *filter)
{
	return filter->processes || filter->threads;
}

static __always_inline bool lm_filter_has_address(const struct lm_filter *filter,
						  unsigned long lock)
{
	const struct lockmon_range *range = filter->ranges, *end = range + filter->nr_ranges;

	for (; range < end; range++)
		if (lock >= range->start && lock < range->end)
			return true;
	return false;
}

/* Whether @lock may pass. With classes, lm_filter_wants_class() has the last word. */
static __always_inline bool lm_filter_may_want_lock(const struct lm_filter *filter,
						    unsigned long lock)
{
	return !filter->nr_ranges || filter->has_classes || lm_filter_has_address(filter, lock);
}

/* For a filter that has classes, during a wait for @lock. */
bool lm_filter_wants_class(const struct lm_filter *filter, unsigned long lock,
			   enum lockmon_type type);

/* For a filter that has cgroups. */
static __always_inline bool lm_filter_wants_cgroup(const struct lm_filter *filter)
{
	struct cgroup *const *first = filter->cgroups;
	unsigned long left = filter->nr_cgroups;

	if (!lm_in_task())
		return false;
	rcu_read_lock_sched_notrace();
	while (!lm_cgroup_current_is_in(first[left - 1], filter->cgroup_v1) && --left)
		;
	rcu_read_unlock_sched_notrace();
	return left;
}

static __always_inline bool lm_filter_wants_task(const struct lm_filter *filter)
{
	return ((filter->processes && test_bit(current->tgid, filter->processes)) ||
		(filter->threads && test_bit(current->pid, filter->threads))) && lm_in_task();
}

/* Whether it ever says no as a wait begins. */
static inline bool lm_filter_rejects_early(const struct lm_filter *filter)
{
	return filter->has_more || filter->has_classes || filter->types != LM_ALL_TYPES;
}

/* Whether a wait that begins here and now passes, as far as can be told at once. */
static __always_inline bool lm_filter_wants(const struct lm_filter *filter, unsigned long lock,
					    enum lockmon_type type)
{
	if (!lm_types_have(filter->types, type))
		return false;
	if (likely(!filter->has_more))
		return true;
	return (!filter->nr_cgroups || lm_filter_wants_cgroup(filter)) &&
	       lock >= filter->lowest_lock && lock <= filter->highest_lock &&
	       (!lm_filter_follows_tasks(filter) || lm_filter_wants_task(filter)) &&
	       (!filter->cpus || test_bit(raw_smp_processor_id(), filter->cpus)) &&
	       lm_filter_may_want_lock(filter, lock);
}

#endif /* LM_PROBE_FILTER_H */
