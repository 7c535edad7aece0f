// SPDX-License-Identifier: GPL-2.0
#include "naming/caller.h"
#include "naming/symbol.h"
#include "util/locktype.h"

#define LIST_LRU_LOCK \
	(__is_defined(LM_HAVE_LIST_LRU_ONE_LOCK) ? "list_lru_one.lock" : "list_lru_node.lock")

#define SPINLOCKS	LM_TYPES_OF_SPINLOCK
#define RWLOCKS		LM_TYPES_OF_RWLOCK
#define RWSEMS		LM_TYPES_OF_RWSEM
/* Under PREEMPT_RT a wait for a mutex cannot be told from one for a spinlock_t. */
#define MUTEXES		LM_TYPE(MUTEX)

enum memory {
	SLAB = BIT(0),
	SLAB_START = BIT(1),	/* at the start of a slab object */
	PERCPU = BIT(2),
	ELSEWHERE = BIT(3),
};

/*
 * A rule says that a lock of one of @types, in one of these kinds of @memory, is @class
 * if one of @functions takes it.
 *
 * List a function only if it takes no other such lock, counting all that the compiler may
 * inline into it. Locks that have a member's or a symbol's name do not count, since the
 * rules are not consulted for them.
 */
struct caller_rule {
	const char *class;
	u32 types;
	u32 memory;
	const char *const *functions;
};

#define FUNCTIONS(...) ((const char *const []){ __VA_ARGS__, NULL })

static const struct caller_rule caller_rules[] = {
	{ LM_RQ_LOCK, LM_TYPE(SPINLOCK), PERCPU,
	  FUNCTIONS("raw_spin_rq_lock_nested", "task_rq_lock", "__task_rq_lock", "_task_rq_lock",
		    "___task_rq_lock", "__schedule", "try_to_wake_up", "scheduler_tick",
		    "sched_ttwu_pending") },
	{ "futex_hash_bucket.lock", SPINLOCKS, SLAB | ELSEWHERE,
	  FUNCTIONS("futex_wake", "futex_wake_op", "futex_wait_setup", "futex_q_lock",
		    "futex_unqueue", "futex_wait") },
	{ "eventpoll.lock", SPINLOCKS | RWLOCKS, SLAB,
	  FUNCTIONS("ep_poll_callback", "ep_poll", "do_epoll_wait", "ep_start_scan", "ep_done_scan",
		    "ep_scan_ready_list", "ep_send_events", "ep_try_send_events") },
	{ "eventpoll.mtx", MUTEXES, SLAB_START,
	  FUNCTIONS("do_epoll_ctl", "do_epoll_ctl_file", "do_epoll_wait", "ep_poll",
		    "ep_send_events", "ep_try_send_events", "ep_scan_ready_list",
		    "eventpoll_release_file") },
	{ "node_barn.lock", SPINLOCKS, SLAB_START,
	  FUNCTIONS("barn_get_empty_sheaf", "barn_put_empty_sheaf", "barn_put_full_sheaf",
		    "barn_get_full_or_empty_sheaf", "barn_replace_empty_sheaf",
		    "barn_replace_full_sheaf") },
	{ "percpu_counter.lock", LM_TYPE(SPINLOCK), SLAB | ELSEWHERE,
	  FUNCTIONS("__percpu_counter_sum", "percpu_counter_add_batch", "percpu_counter_set",
		    "percpu_counter_sync", "__percpu_counter_limited_add") },
	{ "bgl_lock.lock", SPINLOCKS, SLAB,
	  FUNCTIONS("ext4_lock_group", "__ext4_new_inode", "ext4_free_inode") },
	{ LIST_LRU_LOCK, SPINLOCKS, SLAB, FUNCTIONS("list_lru_add", "list_lru_del") },
	{ "kernfs_root.kernfs_rwsem", RWSEMS, SLAB,
	  FUNCTIONS("kernfs_dop_revalidate", "kernfs_iop_lookup", "kernfs_fop_readdir") },
};

/*
 * Each prefix counts only for its own types. For instance, a wait for a spinlock in
 * rwsem_down_write_slowpath() is for the rwsem's inner spinlock, and must not be named
 * after the function that wanted the rwsem.
 */
static const struct {
	const char *prefix;
	u32 types;
} acquiring_code[] = {
	{ "__traceiter_", LM_ALL_TYPES },
	{ "_raw_", LM_TYPE(SPINLOCK) | LM_RWLOCK_TYPES },
	{ "do_raw_", LM_TYPE(SPINLOCK) | LM_RWLOCK_TYPES },
	{ "queued_spin_", LM_TYPE(SPINLOCK) },
	{ "native_queued_", LM_TYPE(SPINLOCK) },
	{ "__pv_queued_", LM_TYPE(SPINLOCK) },
	{ "queued_read_", LM_RWLOCK_TYPES },
	{ "queued_write_", LM_RWLOCK_TYPES },
	{ "mutex_lock", LM_TYPE(MUTEX) },
	{ "__mutex_lock", LM_TYPE(MUTEX) },
	{ "rwsem_down_", RWSEMS },
	{ "down_", RWSEMS },
	{ "rtlock_", LM_TYPE(RT_MUTEX) },
	{ "rt_spin_", LM_TYPE(RT_MUTEX) },
	{ "rt_read_", LM_RT_RW_TYPES },
	{ "rt_write_", LM_RT_RW_TYPES },
	{ "rwbase_", LM_RT_RW_TYPES },
	{ "__rwbase_", LM_RT_RW_TYPES },
};

bool lm_is_acquiring_lock(const char *function, enum lockmon_type type)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(acquiring_code); i++)
		if (lm_types_have(acquiring_code[i].types, type) &&
		    str_has_prefix(function, acquiring_code[i].prefix))
			return true;
	return false;
}

static u32 memory_of(const struct lm_key *key, const struct lm_location *location)
{
	if (key->lock_kind == LM_LOCK_SLAB)
		return key->lock_offset ? SLAB : SLAB | SLAB_START;
	return location->place == LOCKMON_PLACE_CPU ? PERCPU : ELSEWHERE;
}

const char *lm_class_by_caller(const char *function, const struct lm_key *key,
			       const struct lm_location *location)
{
	const struct caller_rule *rule;
	const char *const *name;

	for (rule = caller_rules; rule < caller_rules + ARRAY_SIZE(caller_rules); rule++) {
		if (!(rule->types & BIT(key->type)) || !(rule->memory & memory_of(key, location)))
			continue;
		for (name = rule->functions; *name && !lm_symbol_is(function, *name); name++)
			;
		if (!*name)
			continue;
		/* Only one per-CPU variable can be the run queue's lock. */
		if (rule->memory == PERCPU && !lm_location_claim_rq_lock(location))
			return NULL;
		return rule->class;
	}
	return NULL;
}

const char *lm_fold_class(unsigned int index)
{
	static const char *const by_address[] = { LM_ZONE_LOCK, LM_LRU_LOCK };

	if (index < ARRAY_SIZE(by_address))
		return by_address[index];
	index -= ARRAY_SIZE(by_address);
	return index < ARRAY_SIZE(caller_rules) ? caller_rules[index].class : NULL;
}
