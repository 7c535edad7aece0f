// SPDX-License-Identifier: GPL-2.0
#include "compat/switched.h"
#include "scan/holder.h"
#include "scan/running.h"
#include "scan/task.h"
#include "util/memory.h"

/* Signs that a task holds a lock which names no owner. They add up, and the best case wins. */
#define HAS_ADDRESS	4	/* the lock's address is on its stack */
#define HAS_MM		3	/* so is the mm, for an mmap_lock */
#define WAS_LAST_READER	3
#define IS_STUCK	2	/* it is asleep uninterruptibly, or wants a CPU */
#define WAITS_FOR_NO_LOCK 1
/* A stack holds old values too, so one sign is not enough. */
#define ENOUGH		5

#define RUNNING_TRIES	4

/* Each level of a file system's freezing has a lock of its own. */
static void examine_freezer(struct lm_scan_lock *lock)
{
	const struct super_block *block;
	struct lm_slab_object object;
	unsigned int level;

	if (!lm_is_linear(lock->address) || !lm_slab_object_find(&object, lock->address) ||
	    lock->name.kind != LM_LOCK_CLASS || lm_cache_size(object.cache) < sizeof(*block))
		return;
	block = (const struct super_block *)object.start;
	for (level = 0; level < SB_FREEZE_LEVELS; level++) {
		if (lock->address != (unsigned long)&block->s_writers.rw_sem[level] ||
		    READ_ONCE(block->s_writers.frozen) <= level)
			continue;
		lock->object.device = block->s_dev;
		strscpy(lock->object.frozen, block->s_id, sizeof(lock->object.frozen));
	}
}

/* A waiter is pinned, so the lock exists. */
static void examine_pinned(struct lm_scan_lock *lock)
{
	lock->is_examined = true;
	lock->name = lm_lock_name(lock->address, lock->type);
	if (lm_types_have(LM_PCPU_TYPES, lock->type))
		examine_freezer(lock);
}

static void read_owner(const struct lm_scan *scan, struct lm_scan_lock *lock)
{
	const struct task_struct *task;
	unsigned long owner;

	rcu_read_lock();
	owner = lm_owner_read(lock->address, lock->type);
	if (owner == LM_OWNER_READERS && !IS_ENABLED(CONFIG_PREEMPT_RT))
		lock->hint = lm_rwsem_owner_word(lock->address) & ~LM_OWNER_FLAGS;
	task = lm_holder_describe_owner(&lock->holder, owner, &scan->form);
	if (task)
		lock->holder.cgroup = lm_scan_cgroup(task);
	lock->owner = task ? owner : LM_OWNER_UNKNOWN;
	lock->holder_id = task ? task->pid : 0;
	lock->holder_started = task ? task->start_time : 0;
	rcu_read_unlock();
	lock->has_readers = !lock->object.frozen[0] &&
			    (owner == LM_OWNER_READERS ||
			     lm_types_have(LM_PCPU_TYPES | LM_TYPE(SEMAPHORE), lock->type));
}

struct lm_scan_lock *lm_scan_add_lock(struct lm_scan *scan, unsigned long address,
				      enum lockmon_type type)
{
	struct lm_scan_lock *lock = lm_scan_lock_at(scan, address);

	if (lock)
		return lock;
	lock = kzalloc(sizeof(*lock), LM_GFP);
	if (!lock)
		return NULL;
	lock->address = address;
	lock->type = type;
	list_add(&lock->node, &scan->all_locks);
	hash_add(scan->locks, &lock->by_address, address);
	return lock;
}

static int examine_lock(struct lm_scan *scan, struct lm_scan_wait *wait)
{
	struct lm_scan_lock *lock = lm_scan_add_lock(scan, wait->address, wait->key.type);
	struct task_struct *task;
	unsigned long flags;

	if (!lock)
		return -ENOMEM;
	wait->lock = lock;
	lock->oldest = min(lock->oldest ?: U64_MAX, wait->began);
	if (lock->is_examined)
		return 0;
	rcu_read_lock();
	task = wait->id ? lm_scan_task(wait->id) : NULL;
	if (task && lm_task_pin(task, &flags)) {
		if (lm_task_still_sleeps(task, wait->switches) && lm_is_safe_to_read(lock->address))
			examine_pinned(lock);
		lm_task_unpin(task, flags);
	}
	rcu_read_unlock();
	return 0;
}

static bool is_mmap_lock(const struct lm_scan_lock *lock)
{
	return lock && lock->name.kind == LM_LOCK_CLASS && lock->name.offset == LM_CLASS_MMAP_LOCK;
}

static struct lm_scan_lock *mmap_lock_of(struct lm_scan *scan, unsigned long mm)
{
	struct lm_scan_lock *lock = lm_scan_lock_at(scan, mm + LM_MMAP_LOCK_OFFSET);

	return is_mmap_lock(lock) ? lock : NULL;
}

static void suspect(struct lm_scan *scan, struct lm_scan_lock *lock, const struct task_struct *task,
		    unsigned int evidence)
{
	const struct lm_scan_wait *wait;

	if (!lock || !lock->has_readers)
		return;
	wait = lm_scan_wait_of(scan, task->pid);
	if (wait && wait->lock == lock)
		return;
	if (wait || !lm_task_is_asleep(task))
		evidence += IS_STUCK;
	if (lock->hint == (unsigned long)task)
		evidence += WAS_LAST_READER;
	if (evidence < ENOUGH)
		return;
	evidence += wait && wait->lock ? 0 : WAITS_FOR_NO_LOCK;
	if (evidence <= lock->evidence)
		return;
	lock->evidence = evidence;
	lock->holder_id = task->pid;
	lm_holder_describe(&lock->holder, task, &scan->form);
	lock->holder.cgroup = lm_scan_cgroup(task);
	lock->holder.actor.kind = LOCKMON_ACTOR_PROBABLE_TASK;
}

/* The stack is copied, so that interrupts are not off while its words are looked up. */
static void search_stack(struct lm_scan *scan, struct task_struct *task)
{
	unsigned long at, end = (unsigned long)task_stack_page(task) + THREAD_SIZE, flags, word;
	unsigned int count = 0, i;

	if (!lm_task_pin(task, &flags))
		return;
	for (at = lm_switched_sp(task); at < end && count < ARRAY_SIZE(scan->stack); at += sizeof(long)) {
		word = READ_ONCE_NOCHECK(*(const unsigned long *)at);
		if (word >= PAGE_OFFSET && IS_ALIGNED(word, sizeof(long)))
			scan->stack[count++] = word;
	}
	lm_task_unpin(task, flags);

	for (i = 0; i < count; i++) {
		suspect(scan, lm_scan_lock_at(scan, scan->stack[i]), task, HAS_ADDRESS);
		suspect(scan, mmap_lock_of(scan, scan->stack[i]), task, HAS_MM);
	}
}

/* Only a task that is itself held up can be what keeps a lock for long. */
static bool is_stuck(struct lm_scan *scan, const struct task_struct *task)
{
	return lm_scan_wait_of(scan, task->pid) || !lm_task_is_asleep(task);
}

/* Readers leave no list, and an mm does not say whose it is. So ask every task. */
static void ask_every_task(struct lm_scan *scan, bool for_readers)
{
	struct task_struct *task;
	struct lm_scan_lock *lock;
	int id = 1;

	do {
		rcu_read_lock();
		task = lm_scan_next_task(&id);
		lock = task ? mmap_lock_of(scan, (unsigned long)READ_ONCE(task->mm)) : NULL;
		if (lock && !lock->object.process.kind && !(task->flags & PF_KTHREAD))
			lm_scan_process(&lock->object.process, task);
		if (task && task != current && for_readers && is_stuck(scan, task))
			search_stack(scan, task);
		rcu_read_unlock();
		cond_resched();
	} while (task && ++id);
}

/* An idle task may be the last reader of a lock that it has long since left. */
static void suspect_last_reader(struct lm_scan *scan, struct lm_scan_lock *lock)
{
	struct task_struct *task;

	rcu_read_lock();
	task = lm_owner_task(lock->hint);
	if (task && task != current) {
		suspect(scan, lock, task, 0);
		search_stack(scan, task);
	}
	rcu_read_unlock();
}

static void find_activity(struct lm_scan_lock *lock)
{
	struct task_struct *task;
	unsigned int cpu = 0, tries;

	rcu_read_lock();
	task = lm_scan_task(lock->holder_id);
	for (tries = 0; task && tries < RUNNING_TRIES; tries++) {
		lm_task_activity(task, &lock->activity);
		cpu = task_cpu(task);
		/* A runnable task has no stack if it got a CPU as that was read. */
		if (lock->activity.state != LOCKMON_STATE_RUNNABLE || lock->activity.depth)
			break;
	}
	rcu_read_unlock();
	if (lock->activity.state != LOCKMON_STATE_RUNNING || task == current)
		return;
	/* The unwinder cannot get out of some trampolines, but the task will have moved on. */
	for (tries = 0; tries < RUNNING_TRIES && lock->activity.depth < 2; tries++) {
		lock->activity = (struct lm_activity){ LOCKMON_STATE_RUNNING };
		lm_running_stack(lock->holder_id, cpu, &lock->activity);
	}
}

static void check_owner(struct lm_scan_lock *lock)
{
	if (lock->owner == LM_OWNER_UNKNOWN)
		return;
	/* What it did after letting go is beside the point. */
	if (lm_owner_read(lock->address, lock->type) != lock->owner)
		lock->activity = (struct lm_activity){};
	/* The owner may have died with the lock, and left its memory to a new task. */
	if (lock->oldest && lock->holder_started > lock->oldest)
		lock->holder.actor.kind = LOCKMON_ACTOR_PROBABLE_TASK;
}

int lm_scan_find_holders(struct lm_scan *scan)
{
	bool for_readers = false, for_processes = false;
	struct lm_scan_wait *wait;
	struct lm_scan_lock *lock;

	list_for_each_entry(wait, &scan->waits, node) {
		if (wait->address && !lm_type_spins(wait->key.type) && examine_lock(scan, wait))
			return -ENOMEM;
		cond_resched();
	}
	list_for_each_entry(lock, &scan->all_locks, node) {
		read_owner(scan, lock);
		for_readers |= lock->has_readers;
		for_processes |= is_mmap_lock(lock);
		cond_resched();
	}
	if (for_readers || for_processes)
		ask_every_task(scan, for_readers);
	list_for_each_entry(lock, &scan->all_locks, node) {
		if (lock->has_readers)
			suspect_last_reader(scan, lock);
		if (lock->holder_id)
			find_activity(lock);
		check_owner(lock);
		cond_resched();
	}
	return 0;
}
