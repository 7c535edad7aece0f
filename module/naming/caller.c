// SPDX-License-Identifier: GPL-2.0
#include <linux/cache.h>
#include <linux/mutex.h>
#include <linux/wait.h>

#include "naming/caller.h"
#include "naming/sleep.h"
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
	FUTEX_LOCK_OFFSET = BIT(4),	/* where the lock would be in a futex bucket */
	EPOLL_LOCK_OFFSET = BIT(5),	/* where the lock would be in an eventpoll */
	EPOLL_MUTEX_OFFSET = BIT(6),
};

/*
 * How two private structures begin, on the kernels that lockmon supports. They let a rule
 * list functions that also take other spinlocks, at other offsets. On a kernel where they
 * begin differently, those rules do not match.
 */
struct futex_bucket_head {
	atomic_t waiters;
	spinlock_t lock;	/* guards the bucket */
};

struct eventpoll_head {
	struct mutex mutex;	/* guards the watched files */
	wait_queue_head_t queues[2];
	struct list_head ready;
	spinlock_t lock;	/* guards the ready list; an rwlock on some kernels */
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

static const struct caller_rule caller_rules[] = {
	{ LM_RQ_LOCK, LM_TYPE(SPINLOCK), PERCPU,
	  LM_FUNCTIONS("raw_spin_rq_lock_nested", "task_rq_lock", "__task_rq_lock", "_task_rq_lock",
		       "___task_rq_lock", "__schedule", "try_to_wake_up", "scheduler_tick",
		       "sched_tick", "sched_ttwu_pending") },
	{ "futex_hash_bucket.lock", SPINLOCKS, SLAB | ELSEWHERE,
	  LM_FUNCTIONS("futex_wake", "futex_wake_op", "futex_wait_setup", "futex_q_lock",
		       "futex_unqueue", "futex_wait") },
	{ "futex_hash_bucket.lock", SPINLOCKS, FUTEX_LOCK_OFFSET,
	  LM_FUNCTIONS("do_futex", "futex_requeue", "futex_wait_requeue_pi", "futex_lock_pi",
		       "futex_unlock_pi", "__futex_unlock_pi", "futex_q_lockptr_lock",
		       "fixup_pi_state_owner", "__fixup_pi_state_owner", "double_lock_hb",
		       "__futex_wait", "futex_rehash_private", "__futex_pivot_hash",
		       "exit_pi_state_list", "futex_cleanup") },
	{ "eventpoll.lock", SPINLOCKS | RWLOCKS, SLAB,
	  LM_FUNCTIONS("ep_poll_callback", "ep_poll", "do_epoll_wait", "ep_start_scan",
		       "ep_done_scan", "ep_scan_ready_list", "ep_send_events", "ep_try_send_events")
		       },
	{ "eventpoll.lock", SPINLOCKS | RWLOCKS, EPOLL_LOCK_OFFSET,
	  LM_FUNCTIONS("do_epoll_ctl", "do_epoll_ctl_file", "ep_insert", "ep_modify", "ep_remove",
		       "__ep_remove", "ep_remove_safe", "ep_remove_epi", "ep_clear_and_put",
		       "__ep_eventpoll_poll", "ep_eventpoll_poll", "eventpoll_release_file") },
	{ "eventpoll.mtx", MUTEXES, EPOLL_MUTEX_OFFSET,
	  LM_FUNCTIONS("do_epoll_ctl", "do_epoll_ctl_file", "do_epoll_wait", "ep_poll",
		       "ep_send_events", "ep_try_send_events", "ep_scan_ready_list",
		       "eventpoll_release_file", "ep_insert", "ep_register_epitem", "ep_ctl_lock",
		       "ep_loop_check_proc", "ep_show_fdinfo", "__ep_eventpoll_poll",
		       "ep_clear_and_put", "ep_free") },
	{ "node_barn.lock", SPINLOCKS, SLAB_START,
	  LM_FUNCTIONS("barn_get_empty_sheaf", "barn_put_empty_sheaf", "barn_put_full_sheaf",
		       "barn_get_full_or_empty_sheaf", "barn_replace_empty_sheaf",
		       "barn_replace_full_sheaf") },
	{ "percpu_counter.lock", LM_TYPE(SPINLOCK), SLAB | ELSEWHERE,
	  LM_FUNCTIONS("__percpu_counter_sum", "percpu_counter_add_batch", "percpu_counter_set",
		       "percpu_counter_sync", "__percpu_counter_limited_add") },
	{ "bgl_lock.lock", SPINLOCKS, SLAB,
	  LM_FUNCTIONS("ext4_lock_group", "__ext4_new_inode", "ext4_free_inode") },
	{ LIST_LRU_LOCK, SPINLOCKS, SLAB, LM_FUNCTIONS("list_lru_add", "list_lru_del") },
	{ "kernfs_root.kernfs_rwsem", RWSEMS, SLAB,
	  LM_FUNCTIONS("kernfs_dop_revalidate", "kernfs_iop_lookup", "kernfs_fop_readdir") },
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
	{ "mutex_spin_on_owner", LM_TYPE(MUTEX) },
	{ "mutex_optimistic_spin", LM_TYPE(MUTEX) },
	{ "osq_lock", RWSEMS | LM_TYPE(MUTEX) },
	{ "rwsem_", RWSEMS },
	{ "call_rwsem_", RWSEMS },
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
	bool in_slab = key->lock_kind == LM_LOCK_SLAB;
	unsigned long offset = key->lock_kind == LM_LOCK_ADDRESS ? key->lock : key->lock_offset;
	u32 memory = in_slab ? SLAB : ELSEWHERE;

	if (location->place == LOCKMON_PLACE_CPU)
		return PERCPU;
	if (in_slab && !offset)
		memory |= SLAB_START;
	/* In Enterprise Linux 8, an eventpoll has its spinlock first, and then its mutex. */
	if (in_slab && (!offset || offset == offsetof(struct eventpoll_head, lock)))
		memory |= EPOLL_LOCK_OFFSET;
	if (in_slab && (!offset || offset == ALIGN(sizeof(spinlock_t), sizeof(long))))
		memory |= EPOLL_MUTEX_OFFSET;
	/* Each bucket starts a cache line. */
	if (offset % SMP_CACHE_BYTES == offsetof(struct futex_bucket_head, lock))
		memory |= FUTEX_LOCK_OFFSET;
	return memory;
}

const char *lm_class_by_caller(const char *function, const struct lm_key *key,
			       const struct lm_location *location)
{
	const struct caller_rule *rule;

	for (rule = caller_rules; rule < caller_rules + ARRAY_SIZE(caller_rules); rule++) {
		if (!(rule->types & BIT(key->type)) || !(rule->memory & memory_of(key, location)))
			continue;
		if (!lm_symbol_is_one_of(function, rule->functions))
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
	static const char *const others[] = {
		LM_ZONE_LOCK, LM_LRU_LOCK, LM_SOCKET_LOCK, LM_VMA_LOCK
	};

	if (index < ARRAY_SIZE(others))
		return others[index];
	index -= ARRAY_SIZE(others);
	return index < ARRAY_SIZE(caller_rules) ? caller_rules[index].class : NULL;
}
