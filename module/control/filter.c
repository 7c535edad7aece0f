// SPDX-License-Identifier: GPL-2.0
#include <linux/threads.h>

#include "control/filter.h"
#include "control/follow.h"
#include "naming/members.h"
#include "util/memory.h"

/* There is a bit for every possible id, since pid_max may be raised at any time. */
#define ID_SET_SIZE (PID_MAX_LIMIT / BITS_PER_BYTE)

struct lm_filter *lm_filter_alloc(void)
{
	struct lm_filter *filter = kzalloc(sizeof(*filter), LM_GFP);

	if (!filter)
		return NULL;

	filter->types = LM_ALL_TYPES;
	filter->highest_lock = ULONG_MAX;
	filter->following = kzalloc(sizeof(*filter->following), LM_GFP);
	if (filter->following)
		return filter;

	kfree(filter);
	return NULL;
}

void lm_filter_free(struct lm_filter *filter)
{
	if (!filter)
		return;

	lm_follow_free(filter);
	bitmap_free(filter->cpus);
	vfree(filter->processes);
	vfree(filter->threads);
	kfree(filter);
}

size_t lm_filter_size(const struct lm_filter *filter)
{
	return sizeof(*filter) + (!!filter->processes + !!filter->threads) * ID_SET_SIZE;
}

int lm_filter_add_cpu(struct lm_filter *filter, u32 cpu)
{
	if (cpu >= nr_cpu_ids || !cpu_possible(cpu))
		return -ENOENT;
	if (!filter->cpus)
		filter->cpus = bitmap_zalloc(nr_cpu_ids, LM_GFP);
	if (!filter->cpus)
		return -ENOMEM;
	__set_bit(cpu, filter->cpus);
	filter->has_more = true;
	return 0;
}

static int add_task(struct lm_filter *filter, u32 id, bool whole_process)
{
	unsigned long **set = whole_process ? &filter->processes : &filter->threads;
	struct task_struct *task;

	if (!*set)
		*set = lm_alloc_large(ID_SET_SIZE);
	if (!*set)
		return -ENOMEM;
	filter->has_more = true;

	rcu_read_lock();
	task = pid_task(find_vpid(id), PIDTYPE_PID);
	if (task)
		__set_bit(whole_process ? task->tgid : task->pid, *set);
	rcu_read_unlock();
	return task ? 0 : -ENOENT;
}

int lm_filter_add_process(struct lm_filter *filter, u32 id)
{
	return add_task(filter, id, true);
}

int lm_filter_add_thread(struct lm_filter *filter, u32 id)
{
	return add_task(filter, id, false);
}

int lm_filter_add_class(struct lm_filter *filter, const char *name)
{
	char known[LM_CLASS_NAME_LEN];
	unsigned int class;
	int err = -ENOENT;

	if (name[0] == '&') {
		if (strscpy(filter->caches[filter->nr_caches], name + 1, LM_CACHE_NAME_LEN) <= 0)
			return -ENOENT;
		filter->nr_caches++;
		filter->has_classes = true;
		return 0;
	}
	for (class = 0; class < LM_MAX_CLASSES; class++) {
		if (lm_class_name(class, known) && !strcmp(known, name)) {
			__set_bit(class, filter->classes);
			filter->has_classes = true;
			err = 0;
		}
	}
	return err;
}

void lm_filter_add_cgroup(struct lm_filter *filter, u64 id)
{
	filter->following->cgroup_ids[filter->nr_cgroups++] = id;
	filter->has_more = true;
}

int lm_filter_set_subpath(struct lm_filter *filter, unsigned int index, const char *subpath)
{
	filter->following->subpaths[index] = kstrdup(subpath, LM_GFP);
	return filter->following->subpaths[index] ? 0 : -ENOMEM;
}

void lm_filter_add_range(struct lm_filter *filter, struct lockmon_range range)
{
	/* Under PREEMPT_RT, a writer first waits for the rt-mutex inside the lock. */
	range.end = max(range.end, range.start + LM_RWBASE_INNER + 1);
	if (!filter->has_classes) {
		if (!filter->nr_ranges || range.start < filter->lowest_lock)
			filter->lowest_lock = range.start;
		if (!filter->nr_ranges || range.end > filter->highest_lock)
			filter->highest_lock = range.end;
	}
	filter->ranges[filter->nr_ranges++] = range;
	filter->has_more = true;
}
