/* SPDX-License-Identifier: GPL-2.0 */
/* What a scan has found; scan.h says how. Process context. The scan owns all of it. */
#ifndef LM_SCAN_FOUND_H
#define LM_SCAN_FOUND_H

#include <linux/hashtable.h>

#include "probe/naming/cgroup.h"
#include "probe/naming/lock_name.h"
#include "probe/owner.h"
#include "probe/profile.h"
#include "probe/waiter.h"

#define LM_SCAN_HASH_BITS	12
#define LM_DEVICE_NAME_LEN	32

/**
 * struct lm_lock_object - what a lock belongs to
 * @process: for an mmap_lock, whose it is
 * @device: for the lock of a frozen file system, its device
 * @frozen: that device's name, or empty
 */
struct lm_lock_object {
	struct lockmon_actor process;
	dev_t device;
	char frozen[LM_DEVICE_NAME_LEN];
};

/**
 * struct lm_scan_lock - a lock that has waiters
 * @node: in the scan's list
 * @by_address: in the scan's table, by @address
 * @address: it must not be dereferenced unless a waiter is pinned
 * @type: that of its first waiter
 * @is_examined: the members below are filled in, as far as they can be
 * @name: as a probe would name it
 * @has_readers: readers hold it, or it is of a type that has no owner
 * @hint: the last reader to get it, which may have left since
 * @evidence: how good the case is against a probable @holder
 * @oldest: when its oldest wait began
 * @owner: the task that the lock itself names, which is only compared
 * @holder_started: when that task was created
 * @holder_id: the holder's global id, or 0
 * @holder: who holds it
 * @activity: what the holder is doing
 * @object: what it belongs to
 */
struct lm_scan_lock {
	struct list_head node;
	struct hlist_node by_address;
	unsigned long address;
	enum lockmon_type type;
	bool is_examined;
	struct lm_lock_name name;
	bool has_readers;
	unsigned long hint;
	unsigned int evidence;
	u64 oldest;
	unsigned long owner;
	u64 holder_started;
	pid_t holder_id;
	struct lm_holder holder;
	struct lm_activity activity;
	struct lm_lock_object object;
};

/**
 * struct lm_scan_wait - a wait in progress
 * @node: in the scan's list
 * @by_task: in the scan's table, by @id
 * @by_entry: in the scan's table, by @entry
 * @id: the global id of a sleeper that the scan found, or 0 if only a capture knows the wait
 * @switches: how often that task had been switched out
 * @entry: its entry in the lock's queue, or 0
 * @links: the entries before and after that
 * @address: the lock's, or 0
 * @lock: more about that lock, or NULL
 * @slot: the slot in which a capture has this wait, or NULL
 * @began: when it began or, without a @slot, the latest that it can have
 * @actor: who waits
 * @process: its process
 * @cpu: where it waits
 * @key: its type, cgroup and stack
 */
struct lm_scan_wait {
	struct list_head node;
	struct hlist_node by_task;
	struct hlist_node by_entry;
	pid_t id;
	unsigned long switches;
	unsigned long entry;
	unsigned long links[2];
	unsigned long address;
	struct lm_scan_lock *lock;
	const struct lm_waiter *slot;
	u64 began;
	struct lockmon_actor actor;
	struct lockmon_actor process;
	u32 cpu;
	struct lm_key key;
};

/* Ids in actors are global ones. */
struct lm_scan {
	struct lm_holder_form form;
	struct list_head waits;
	DECLARE_HASHTABLE(by_task, LM_SCAN_HASH_BITS);
	DECLARE_HASHTABLE(by_entry, LM_SCAN_HASH_BITS);
	DECLARE_HASHTABLE(locks, LM_SCAN_HASH_BITS);
	struct list_head all_locks;
	struct lm_scan_wait *spare;
	unsigned long scratch[LOCKMON_SCAN_DEPTH];
	unsigned long stack[THREAD_SIZE / sizeof(long)];	/* room for a copy of a task's */
};

/* Returns the task with the lowest global id from *@id on, and sets that; or NULL. Hold RCU. */
static inline struct task_struct *lm_scan_next_task(int *id)
{
	struct task_struct *task = NULL;
	struct pid *pid;

	for (; (pid = idr_get_next(&init_pid_ns.idr, id)); ++*id) {
		task = pid_task(pid, PIDTYPE_PID);
		if (task)
			break;
	}
	return task;
}

/* Returns the task with the global @id, or NULL. Hold the RCU read lock. */
static inline struct task_struct *lm_scan_task(pid_t id)
{
	return pid_task(find_pid_ns(id, &init_pid_ns), PIDTYPE_PID);
}

static inline struct lm_scan_wait *lm_scan_wait_of(struct lm_scan *scan, pid_t id)
{
	struct lm_scan_wait *wait;

	hash_for_each_possible(scan->by_task, wait, by_task, id)
		if (wait->id == id)
			break;
	return wait;
}

static inline struct lm_scan_lock *lm_scan_lock_at(struct lm_scan *scan, unsigned long address)
{
	struct lm_scan_lock *lock;

	hash_for_each_possible(scan->locks, lock, by_address, address)
		if (lock->address == address)
			break;
	return lock;
}

/* Returns the id of @task's cgroup, and sees that it can be named. Hold the RCU read lock. */
static inline u64 lm_scan_cgroup(const struct task_struct *task)
{
	struct cgroup *cgroup = lm_cgroup_of(task);

	if (IS_ENABLED(CONFIG_CGROUPS))
		lm_cgroup_add(cgroup);
	return lm_cgroup_id(cgroup);
}

/* Describes the process that @task belongs to. Hold the RCU read lock. */
static inline void lm_scan_process(struct lockmon_actor *actor, const struct task_struct *task)
{
	lm_actor_of(actor, pid_alive(task) ? READ_ONCE(task->group_leader) : task, &init_pid_ns);
}

#endif /* LM_SCAN_FOUND_H */
