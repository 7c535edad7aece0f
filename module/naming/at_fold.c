// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel_stat.h>
#include <linux/mmzone.h>
#include <linux/percpu.h>

#include "naming/at_fold.h"
#include "naming/symbol.h"
#include "util/locktype.h"

#define ZONE_LOCK	"zone_lock"
#define RQ_LOCK		"rq_lock"
#ifdef LM_HAVE_LRUVEC_LOCK
#define LRU_LOCK	"lruvec.lru_lock"
#define NODE_LRU_LOCK(node) (&(node)->__lruvec.lru_lock)
#else
#define LRU_LOCK	"pglist_data.lru_lock"
#define NODE_LRU_LOCK(node) (&(node)->lru_lock)
#endif
#ifdef LM_HAVE_LIST_LRU_ONE_LOCK
#define LIST_LRU_LOCK	"list_lru_one.lock"
#else
#define LIST_LRU_LOCK	"list_lru_node.lock"
#endif

/* Types under which a spinlock_t, a mutex, and so on, are waited for. */
#ifdef CONFIG_PREEMPT_RT
#define SPINLOCKS	LM_TYPE(RT_MUTEX)
#define MUTEXES		0	/* not to be told from spinlocks */
#define RWLOCKS		LM_RT_RW_TYPES
#define RWSEMS		LM_RT_RW_TYPES
#else
#define SPINLOCKS	LM_TYPE(SPINLOCK)
#define MUTEXES		LM_TYPE(MUTEX)
#define RWLOCKS		LM_RWLOCK_TYPES
#define RWSEMS		LM_RWSEM_TYPES
#endif

enum memory {
	SLAB = BIT(0),
	SLAB_START = BIT(1),	/* at the start of a slab object */
	PERCPU = BIT(2),
	ELSEWHERE = BIT(3),
};

/*
 * These structures are private to the code that uses them. A function is listed
 * only if, with all that may be inlined in it, it takes no other lock of these types
 * in this kind of memory, apart from those that are named before it comes to this.
 */
struct caller_rule {
	const char *class;
	u32 types;
	u32 memory;
	const char *const *functions;
};

#define FUNCTIONS(...) ((const char *const []){ __VA_ARGS__, NULL })

static const struct caller_rule caller_rules[] = {
	{ RQ_LOCK, LM_TYPE(SPINLOCK), PERCPU,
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

/* For any other type, such a frame means that the wait is for a lock inside a lock. */
static const struct {
	const char *prefix;
	u32 types;
} locking_code[] = {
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

/* This lies among the modules' per-CPU variables, which follow the kernel's. */
static DEFINE_PER_CPU(long, landmark);
/* Where the kernel's end, if it has symbols for them. */
static unsigned long kernel_percpu_end;
/* The run queue's lock, once a caller has given it away. */
static unsigned long rq_lock_variable;

#define ADDRESS_OF(variable) ((__force unsigned long)&(variable))

void lm_at_fold_init(void)
{
	unsigned long address = ADDRESS_OF(landmark);
	unsigned long lowest = address - PERCPU_MODULE_RESERVE;
	struct lm_symbol symbol;

	/* Past their end, the addresses of per-CPU variables are those of other symbols. */
	while (address > lowest && lm_symbol_find(&symbol, address)) {
		address -= symbol.offset;
		if (!strcmp(symbol.name, "__per_cpu_end")) {
			kernel_percpu_end = address;
			return;
		}
		address--;
	}
	kernel_percpu_end = lowest;
}

static bool find_in_nodes(struct lm_site *site, unsigned long address)
{
	unsigned int i;
	int id;

	for_each_online_node(id) {
		const struct pglist_data *node = NODE_DATA(id);

		if (address - (unsigned long)node >= sizeof(*node))
			continue;
		site->place = LOCKMON_PLACE_NODE;
		site->place_id = id;
		if (address == (unsigned long)NODE_LRU_LOCK(node))
			site->class = LRU_LOCK;
		for (i = 0; i < MAX_NR_ZONES; i++)
			if (address == (unsigned long)&node->node_zones[i].lock)
				site->class = ZONE_LOCK;
		return true;
	}
	return false;
}

static void find_in_cpus(struct lm_site *site, unsigned long address)
{
	/* The bounds of the static variables are not exported, but these are within them. */
	unsigned long lowest = ADDRESS_OF(kstat);
	unsigned long highest = ADDRESS_OF(landmark) + PERCPU_MODULE_RESERVE;
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		unsigned long variable = address - per_cpu_offset(cpu);

		if (variable < lowest || variable >= highest)
			continue;
		site->place = LOCKMON_PLACE_CPU;
		site->place_id = cpu;
		site->variable = variable;
		site->variable_has_symbol = variable < kernel_percpu_end;
		if (variable == READ_ONCE(rq_lock_variable))
			site->class = RQ_LOCK;
		return;
	}
}

struct lm_site lm_site_of(unsigned long address)
{
	struct lm_site site = {};

	if (!find_in_nodes(&site, address))
		find_in_cpus(&site, address);
	return site;
}

bool lm_is_locking_code(const char *function, enum lockmon_type type)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(locking_code); i++)
		if (lm_types_have(locking_code[i].types, type) &&
		    str_has_prefix(function, locking_code[i].prefix))
			return true;
	return false;
}

static u32 memory_of(const struct lm_key *key, const struct lm_site *site)
{
	if (key->lock_kind == LM_LOCK_SLAB)
		return key->lock_offset ? SLAB : SLAB | SLAB_START;
	return site->place == LOCKMON_PLACE_CPU ? PERCPU : ELSEWHERE;
}

const char *lm_class_by_caller(const char *function, const struct lm_key *key,
			       const struct lm_site *site)
{
	const struct caller_rule *rule;
	const char *const *name;

	for (rule = caller_rules; rule < caller_rules + ARRAY_SIZE(caller_rules); rule++) {
		if (!(rule->types & BIT(key->type)) || !(rule->memory & memory_of(key, site)))
			continue;
		for (name = rule->functions; *name && !lm_symbol_is(function, *name); name++)
			;
		if (!*name)
			continue;
		/* There is one run queue lock, so from now on its address is enough. */
		if (rule->memory == PERCPU && cmpxchg(&rq_lock_variable, 0, site->variable))
			return NULL;
		return rule->class;
	}
	return NULL;
}

const char *lm_late_class(unsigned int index)
{
	static const char *const by_address[] = { ZONE_LOCK, LRU_LOCK };

	if (index < ARRAY_SIZE(by_address))
		return by_address[index];
	index -= ARRAY_SIZE(by_address);
	return index < ARRAY_SIZE(caller_rules) ? caller_rules[index].class : NULL;
}
