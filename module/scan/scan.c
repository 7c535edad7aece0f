// SPDX-License-Identifier: GPL-2.0
#include "naming/cgroup.h"
#include "probe/naming/cgroup.h"
#include "compat/queues.h"
#include "compat/switched.h"
#include "control/orc_cache.h"
#include "control/waiter.h"
#include "probe/clock.h"
#include "probe/naming/function.h"
#include "probe/naming/queue.h"
#include "probe/naming/search.h"
#include "probe/sleep.h"
#include "probe/staged.h"
#include "scan/holder.h"
#include "scan/scan.h"
#include "scan/task.h"
#include "util/memory.h"

/* An interruptible sleep is a wait only if a slow path is among this many frames. */
#define INTERRUPTIBLE_DEPTH 8

/* Makes sure that there is a spare wait, which can be filled in with interrupts off. */
static int have_spare(struct lm_scan *scan)
{
	if (!scan->spare)
		scan->spare = kzalloc(offsetof(struct lm_scan_wait, key) +
				      lm_key_max_size(0, LOCKMON_SCAN_DEPTH), LM_GFP);
	return scan->spare ? 0 : -ENOMEM;
}

static void keep_spare(struct lm_scan *scan)
{
	struct lm_scan_wait *wait = scan->spare;

	scan->spare = NULL;
	list_add_tail(&wait->node, &scan->waits);
	if (wait->id)
		hash_add(scan->by_task, &wait->by_task, wait->id);
	if (wait->entry)
		hash_add(scan->by_entry, &wait->by_entry, wait->entry);
}

static void drop(struct lm_scan_wait *wait)
{
	list_del(&wait->node);
	hash_del(&wait->by_task);
	hash_del(&wait->by_entry);
	kfree(wait);
}

/* Saves the stack of the pinned @task. Returns false if its sleep is no wait. */
static bool classify(struct lm_scan *scan, struct task_struct *task, struct lm_key *key)
{
	unsigned int state = lm_task_state(task), depth, first = 0;

	if (!lm_state_shows_as_blocked(state)) {
		depth = lm_stack_save_of(task, key->frames, INTERRUPTIBLE_DEPTH, scan->scratch);
		key->type = lm_find_sleep_path(key->frames, depth, &first);
		if (key->type == LOCKMON_TYPE_BLOCKED_MISC ||
		    (key->type == LOCKMON_TYPE_SEMAPHORE && lm_may_idle_on_semaphore(task)))
			return false;
	}
	depth = lm_stack_save_of(task, key->frames, LOCKMON_SCAN_DEPTH, scan->scratch);
	key->type = lm_find_sleep_path(key->frames, depth, &first);
	/* Under PREEMPT_RT, a lock's slow path may be inlined where the table does not show it. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT) && lm_rt_mutex_entry(task))
		key->type = LOCKMON_TYPE_RT_MUTEX;
	/* A stack that is cut short must still be as deep as a reader expects of one. */
	if (depth == LOCKMON_SCAN_DEPTH)
		first = 0;
	memmove(key->frames, key->frames + first, (depth - first) * sizeof(*key->frames));
	lm_key_set_depth(key, depth - first);
	return true;
}

static void find_place(struct lm_scan_wait *wait, const struct task_struct *task)
{
	unsigned long sp = lm_switched_sp(task);
	struct lm_queued place = lm_queue_find(task, sp, wait->key.type, 0);

	wait->address = place.lock;
	wait->entry = 0;
	if (place.entry && wait->key.type != LOCKMON_TYPE_RT_MUTEX) {
		wait->entry = place.entry;
		wait->links[0] = READ_ONCE_NOCHECK(((const unsigned long *)place.entry)[0]);
		wait->links[1] = READ_ONCE_NOCHECK(((const unsigned long *)place.entry)[1]);
	}
	if (!wait->address && wait->key.type == LOCKMON_TYPE_PCPU_SEM_WRITE)
		wait->address = lm_search_percpu_rwsem(task, sp).lock;
}

/* Fills in the spare wait, and returns true, if @task is waiting. */
static bool examine(struct lm_scan *scan, struct task_struct *task)
{
	struct lm_scan_wait *wait = scan->spare;
	unsigned int state = lm_task_state(task);
	unsigned long flags;
	bool waits;

	if (!(lm_state_shows_as_blocked(state) || state & TASK_INTERRUPTIBLE) || lm_is_staging(task) ||
	    !lm_task_pin(task, &flags))
		return false;
	wait->switches = lm_task_switches(task);
	waits = lm_task_is_asleep(task) && classify(scan, task, &wait->key);
	if (waits && wait->key.type != LOCKMON_TYPE_BLOCKED_MISC)
		find_place(wait, task);
	if (waits)
		wait->began = lm_now() - lm_task_idle_for(task);
	lm_task_unpin(task, flags);
	if (!waits)
		return false;
	wait->id = task->pid;
	wait->cpu = task_cpu(task);
	wait->key.cgroup = lm_scan_cgroup(task);
	lm_actor_of(&wait->actor, task, &init_pid_ns);
	lm_scan_process(&wait->process, task);
	return true;
}

struct lm_scan *lm_scan_begin(bool interruptibly)
{
	struct lm_scan *scan = kvzalloc(sizeof(*scan), GFP_KERNEL | __GFP_NOWARN);
	struct task_struct *task;
	int id = 1;

	if (!scan || lm_orc_cache_get()) {
		kvfree(scan);
		return NULL;
	}
	if (IS_ENABLED(CONFIG_CGROUPS) && lm_cgroups_get()) {
		lm_orc_cache_put();
		kvfree(scan);
		return NULL;
	}
	scan->form = (struct lm_holder_form){ &init_pid_ns, LOCKMON_HOLDER_DIMS };
	INIT_LIST_HEAD(&scan->waits);
	INIT_LIST_HEAD(&scan->all_locks);
	for (; !have_spare(scan); id++) {
		rcu_read_lock();
		task = lm_scan_next_task(&id);
		if (task && (interruptibly || !(lm_task_state(task) & TASK_INTERRUPTIBLE)) &&
		    examine(scan, task))
			keep_spare(scan);
		rcu_read_unlock();
		if (!task)
			return scan;
		cond_resched();
	}
	lm_scan_free(scan);
	return NULL;
}

/* Describes a wait that only a capture knows of, since its task is not asleep. */
static void take_from_capture(struct lm_scan_wait *wait, const struct lm_waiter *copy,
			      const struct task_struct *task)
{
	unsigned int depth = min_t(unsigned int, copy->key.depth, LOCKMON_SCAN_DEPTH);

	memcpy((u8 *)wait + offsetof(struct lm_scan_wait, key), (const u8 *)&copy->key,
	       sizeof(copy->key) + depth * sizeof(*copy->key.frames));
	lm_key_set_depth(&wait->key, depth);
	wait->cpu = copy->cpu;
	wait->actor = copy->actor;
	wait->actor.id = task ? task->pid : 0;
	wait->process.kind = copy->actor.kind;
	if (task)
		lm_scan_process(&wait->process, task);
}

int lm_scan_add(struct lm_scan *scan, const struct lm_waiter *slot, const struct lm_waiter *copy)
{
	struct lm_scan_wait *wait = NULL;
	struct task_struct *task = NULL;

	if (have_spare(scan))
		return -ENOMEM;
	rcu_read_lock();
	if (copy->actor.kind == LOCKMON_ACTOR_TASK)
		task = lm_owner_task(copy->task);
	if (task && !lm_type_spins(copy->key.type))
		wait = lm_scan_wait_of(scan, task->pid);
	if (!wait) {
		wait = scan->spare;
		if (!task || lm_type_spins(copy->key.type) || !examine(scan, task))
			take_from_capture(wait, copy, task);
		keep_spare(scan);
	}
	rcu_read_unlock();
	/* If the task has moved on to another wait, the scan's is dropped at the end. */
	wait->slot = slot;
	wait->began = copy->began;
	if (copy->lock) {
		wait->address = copy->lock;
		wait->key.type = copy->key.type;
	}
	return 0;
}

static bool is_in_progress(const struct lm_scan_wait *wait)
{
	const struct task_struct *task;
	bool sleeps;

	if (!wait->id)
		return lm_waiter_in_progress(wait->slot, wait->began);
	rcu_read_lock();
	task = lm_scan_task(wait->id);
	sleeps = task && lm_task_still_sleeps(task, wait->switches);
	rcu_read_unlock();
	return sleeps;
}

static void drop_finished(struct lm_scan *scan)
{
	struct lm_scan_wait *wait, *next;

	list_for_each_entry_safe(wait, next, &scan->waits, node) {
		if (!is_in_progress(wait))
			drop(wait);
		cond_resched();
	}
}

static struct lm_scan_wait *neighbour(struct lm_scan *scan, const struct lm_scan_wait *wait,
				      unsigned int side)
{
	struct lm_scan_wait *other;

	hash_for_each_possible(scan->by_entry, other, by_entry, wait->links[side])
		if (other->entry == wait->links[side] && other->links[!side] == wait->entry)
			break;
	return other;
}

/*
 * Only the ends of a queue lead to its lock. Two tasks whose entries pointed at each other are
 * in the same queue, provided that neither has run since it was seen.
 */
static void spread_along_queues(struct lm_scan *scan)
{
	struct lm_scan_wait *wait, *other;
	unsigned int side;

	list_for_each_entry(wait, &scan->waits, node) {
		for (side = 0; wait->entry && wait->address && side < ARRAY_SIZE(wait->links); side++)
			for (other = neighbour(scan, wait, side); other && !other->address;
			     other = neighbour(scan, other, side))
				other->address = wait->address;
		cond_resched();
	}
}

int lm_scan_finish(struct lm_scan *scan)
{
	int err;

	drop_finished(scan);
	spread_along_queues(scan);
	err = lm_scan_find_holders(scan);
	drop_finished(scan);
	return err;
}

void lm_scan_write_key(struct lm_key *key, const struct lm_scan_wait *wait,
		       const struct lm_scan_lock *held)
{
	static const struct lm_scan_wait no_wait = {
		.key = { .type = LOCKMON_TYPE_UNKNOWN, .words = LM_KEY_HEAD_WORDS },
	};
	struct lm_key_extra *extra;

	wait = wait ?: &no_wait;
	memcpy((u8 *)key, (const u8 *)&wait->key, lm_key_size(&wait->key));
	extra = lm_key_extra_slot(key);
	*extra = (struct lm_key_extra){
		.address = wait->address,
		.task = wait->actor,
		.process = wait->process,
		.cpu = wait->cpu,
	};
	if (wait->lock && wait->lock->is_examined) {
		key->lock_kind = wait->lock->name.kind;
		key->lock_offset = wait->lock->name.offset;
		key->lock = wait->lock->name.value;
	}
	if (held) {
		extra->holder = held->holder;
		extra->holder_state = held->activity.state;
		extra->holder_depth = held->activity.depth;
		memcpy(extra->holder_frames, held->activity.frames, sizeof(extra->holder_frames));
	}
	key->words += sizeof(*extra) / sizeof(u64);
}

void lm_scan_free(struct lm_scan *scan)
{
	struct lm_scan_wait *wait, *next;
	struct lm_scan_lock *lock, *next_lock;

	if (!scan)
		return;
	list_for_each_entry_safe(wait, next, &scan->waits, node)
		kfree(wait);
	list_for_each_entry_safe(lock, next_lock, &scan->all_locks, node)
		kfree(lock);
	kfree(scan->spare);
	kvfree(scan);
	lm_orc_cache_put();
	if (IS_ENABLED(CONFIG_CGROUPS))
		lm_cgroups_put();
}
