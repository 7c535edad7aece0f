// SPDX-License-Identifier: GPL-2.0
#include <linux/pid_namespace.h>

#include "control/follow.h"
#include "naming/cgroup.h"
#include "util/memory.h"

/* @buffer is room for a path. */
static int find_path(struct lm_filter *filter, unsigned int index, char *buffer)
{
	const char *subpath = filter->following->subpaths[index] ?: "", *path;

	if (!lm_cgroup_path(filter->following->cgroup_ids[index], buffer))
		return -ENOENT;

	path = kasprintf(LM_GFP, "%s%s", *subpath && !strcmp(buffer, "/") ? "" : buffer, subpath);
	if (!path)
		return -ENOMEM;
	if (!strcmp(path, "/"))
		WRITE_ONCE(filter->all_cgroups, true);
	/* Pairs with lm_filter_cgroup_made(). */
	smp_store_release(&filter->paths[index], path);
	return 0;
}

/* Probes may be making and removing cgroups meanwhile, and what they store must win. */
static void offer(struct lm_filter *filter, struct cgroup *cgroup, char *buffer)
{
	unsigned int i;

	if (lm_cgroup_is_removed(cgroup) || !lm_cgroup_path(lm_cgroup_id(cgroup), buffer))
		return;

	for (i = 0; i < filter->nr_cgroups; i++) {
		if (strcmp(filter->paths[i], buffer) || cmpxchg(&filter->cgroups[i], NULL, cgroup))
			continue;
		if (lm_cgroup_is_removed(cgroup))
			cmpxchg(&filter->cgroups[i], cgroup, NULL);
	}
}

int lm_follow_cgroups(struct lm_filter *filter)
{
	struct cgroup *cgroup;
	unsigned int i;
	char *buffer;
	int err = 0;

	if (!IS_ENABLED(CONFIG_CGROUPS) || !filter->nr_cgroups)
		return filter->nr_cgroups ? -ENOENT : 0;

	buffer = kmalloc(LOCKMON_MAX_PATH, LM_GFP);
	if (!buffer)
		return -ENOMEM;
	for (i = 0; !err && i < filter->nr_cgroups; i++)
		err = find_path(filter, i, buffer);

	/* Pairs with lm_event_cgroup_made(). */
	smp_mb();
	for (i = 0; !err && i < lm_cgroups.size; i++) {
		if (!READ_ONCE(lm_cgroups.slots[i]))
			continue;
		rcu_read_lock();
		cgroup = READ_ONCE(lm_cgroups.slots[i]);
		if (cgroup)
			offer(filter, cgroup, buffer);
		rcu_read_unlock();
		cond_resched();
	}
	kfree(buffer);
	return err;
}

static void suspend_range(struct lm_filter *filter, unsigned int index, struct module *module)
{
	struct lm_followed_lock *lock = filter->following->locks[index];
	struct lockmon_range *range = &filter->ranges[index];
	size_t size = range->end - range->start;

	WRITE_ONCE(range->end, 0);
	if (lock)
		return;

	lock = kzalloc(sizeof(*lock), LM_GFP);
	if (!lock || !lm_symbol_save(&lock->saved, module, range->start)) {
		kfree(lock);
		return;
	}
	if (lock->saved.symbol.offset || size < lock->saved.symbol.size)
		lock->size = size;
	/* Pairs with followed_lock(). */
	smp_store_release(&filter->following->locks[index], lock);
}

static const struct lm_followed_lock *followed_lock(const struct lm_filter *filter, unsigned int index)
{
	/* Pairs with suspend_range(). */
	return smp_load_acquire(&filter->following->locks[index]);
}

static void resume_range(struct lm_filter *filter, unsigned int index, struct module *module)
{
	const struct lm_followed_lock *lock = followed_lock(filter, index);
	struct lockmon_range range;

	range = lock ? lm_symbol_restore(&lock->saved, module) : (struct lockmon_range){};
	if (!range.end)
		return;

	range.start += lock->saved.symbol.offset;
	WRITE_ONCE(filter->lowest_lock, 0);
	WRITE_ONCE(filter->highest_lock, ULONG_MAX);
	WRITE_ONCE(filter->ranges[index].start, range.start);
	/* The range must not take in other locks while it moves. */
	smp_store_release(&filter->ranges[index].end, lock->size ? range.start + lock->size : range.end);
}

void lm_follow_module(struct lm_probe_state *state, struct module *module,
		      enum module_state module_state)
{
	bool is_going = module_state == MODULE_STATE_GOING;
	struct lm_filter *filter = state->filter;
	unsigned int i;

	for (i = 0; i < filter->nr_ranges; i++) {
		if (!READ_ONCE(filter->ranges[i].end)) {
			if (module_state == MODULE_STATE_COMING)
				resume_range(filter, i, module);
		} else if (is_going && within_module(READ_ONCE(filter->ranges[i].start), module)) {
			suspend_range(filter, i, module);
		}
	}

	for (i = 0; is_going && state->delays && i < state->delays->count; i++)
		if (within_module(state->delays->terms[i].address, module))
			WRITE_ONCE(state->delays->terms[i].ns, 0);
}

void lm_follow_free(struct lm_filter *filter)
{
	unsigned int i;

	for (i = 0; i < LOCKMON_MAX_TERMS; i++) {
		kfree(filter->paths[i]);
		kfree(filter->following->subpaths[i]);
		kfree(filter->following->locks[i]);
	}
	kfree(filter->following);
}

const char *lm_follow_missing_cgroup(const struct lm_filter *filter)
{
	unsigned int i;

	for (i = 0; i < filter->nr_cgroups; i++)
		if (!READ_ONCE(filter->cgroups[i]) && strcmp(filter->paths[i], "/"))
			return filter->paths[i];
	return NULL;
}

const char *lm_follow_missing_lock(const struct lm_filter *filter)
{
	unsigned int i;

	for (i = 0; i < filter->nr_ranges; i++)
		if (!READ_ONCE(filter->ranges[i].end))
			return followed_lock(filter, i) ? followed_lock(filter, i)->saved.symbol.name : "";
	return NULL;
}

static bool is_alive(const unsigned long *set, pid_t id)
{
	bool alive;

	rcu_read_lock();
	alive = set && test_bit(id, set) && pid_task(find_pid_ns(id, &init_pid_ns), PIDTYPE_PID);
	rcu_read_unlock();
	return alive;
}

static bool find_live_task(struct lm_following *following, const unsigned long *set)
{
	unsigned long id;

	if (!set || is_alive(set, READ_ONCE(following->live_task)))
		return set;

	for_each_set_bit(id, set, PID_MAX_LIMIT) {
		if (is_alive(set, id)) {
			WRITE_ONCE(following->live_task, id);
			return true;
		}
		cond_resched();
	}
	return false;
}

bool lm_follow_tasks_are_gone(const struct lm_filter *filter)
{
	struct lm_following *following = filter->following;
	unsigned int misses = READ_ONCE(following->misses);

	/* A search misses a child that is forked behind it, so one is not final. */
	if (lm_filter_follows_tasks(filter) && misses < 2) {
		misses = find_live_task(following, filter->processes) ||
			 find_live_task(following, filter->threads) ? 0 : misses + 1;
		WRITE_ONCE(following->misses, misses);
	}
	return misses;
}
