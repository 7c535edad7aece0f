// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/string.h>

#include "naming/sleep.h"

#define LOCKMON_TYPE_NONE LM_NOT_A_WAIT
#define RULE(role, type, ...) \
	{ { LM_ROLE_##role, LOCKMON_TYPE_##type }, (const char *const []){ __VA_ARGS__, NULL } }

/*
 * The first rule that matches a function applies to it. Names are given without their
 * leading underscores, and one that ends in '*' is a prefix. Several are listed for most
 * waits, because they change between kernels and the compiler may inline some.
 */
static const struct rule {
	struct lm_sleep_hint hint;
	const char *const *functions;
} rules[] = {
	/* The locks' own hooks count these. They get here if a filter rejected the wait. */
	RULE(DECISIVE, NONE, "mutex_lock*", "ww_mutex_lock*", "rwsem_down_*", "down_read*",
	     "down_write*", "down", "down_common", "down_killable", "down_timeout",
	     "percpu_rwsem_wait", "percpu_down_read", "rt_mutex_schedule", "rt_mutex_slowlock*",
	     "rwbase_*"),
	/* A new kernel thread sleeps here until its creator starts it. */
	RULE(CALLER, NONE, "kthread"),

	RULE(CALLER, SOCKET, "lock_sock*"),
	RULE(CALLER, VMA, "vma_start_write*", "vma_start_exclude_readers", "vma_enter_locked",
	     "vma_exclude_readers*", "vma_mark_detached"),

	RULE(DECISIVE, BLOCKED_WRITEBACK, "folio_wait_writeback*", "wait_on_page_writeback*",
	     "folio_wait_stable", "wait_for_stable_page", "filemap_fdatawait*",
	     "wb_wait_for_completion", "inode_wait_for_writeback", "inode_sleep_on_writeback",
	     "btrfs_start_ordered_extent*", "btrfs_wait_ordered*"),
	RULE(DECISIVE, BLOCKED_FOLIO, "folio_lock*", "lock_page*", "migration_entry_wait*",
	     "softleaf_entry_wait*"),
	RULE(CALLER, BLOCKED_FOLIO, "generic_file_buffered_read*", "filemap_fault",
	     "filemap_update_page", "filemap_get_pages", "filemap_read*", "do_read_cache_*",
	     "generic_file_read_iter", "pagecache_get_page", "find_lock_entry"),
	RULE(DECISIVE, BLOCKED_BUFFER, "lock_buffer", "wait_on_buffer"),
	RULE(DECISIVE, BLOCKED_JOURNAL, "jbd2_*", "wait_transaction_*", "add_transaction_credits",
	     "start_this_handle", "do_get_write_access", "ext4_fc_*", "xlog_*", "xfs_log_*",
	     "btrfs_commit_transaction", "btrfs_sync_log", "wait_current_trans", "wait_for_commit",
	     "wait_log_commit", "f2fs_issue_checkpoint"),
	RULE(DECISIVE, BLOCKED_THROTTLE, "balance_dirty_pages*", "mem_cgroup_handle_over_high",
	     "reclaim_throttle", "throttle_direct_reclaim", "congestion_wait", "wait_iff_congested",
	     "rq_qos_wait", "wbt_wait", "blkcg_maybe_throttle*", "ioc_rqos_throttle"),
	RULE(CALLER, BLOCKED_THROTTLE, "shrink_inactive_list"),
	RULE(DECISIVE, BLOCKED_IO, "submit_bio_wait", "bio_await*", "blk_io_schedule", "blk_wait_io",
	     "blk_execute_rq", "blk_mq_get_tag", "blk_queue_enter", "bio_queue_enter",
	     "blk_mq_freeze_queue_wait", "iomap_dio_rw", "blockdev_direct_IO", "blkdev_direct_IO*",
	     "inode_dio_wait*", "xfs_buf_iowait", "xfs_buf_submit*"),
	RULE(DECISIVE, BLOCKED_RCU, "synchronize_rcu*", "synchronize_srcu*", "synchronize_net",
	     "wait_rcu_gp", "rcu_barrier*", "srcu_barrier", "exp_funnel_lock", "rcu_exp_*",
	     "rcu_sync_*"),
	RULE(DECISIVE, BLOCKED_WORK, "flush_work*", "flush_delayed_work", "flush_rcu_work",
	     "cancel_work*", "drain_workqueue", "work_on_cpu*", "kthread_flush_*", "kthread_stop",
	     "kthread_park", "kthread_create_on_node", "stop_one_cpu", "stop_two_cpus", "stop_cpus",
	     "stop_machine*", "affine_move_task", "async_synchronize_*", "call_usermodehelper_exec",
	     "cpuhp_kick_ap*", "xfs_btree_split"),
	RULE(DECISIVE, BLOCKED_REMOTE, "rpc_*", "nfs_*", "nfs3_*", "nfs4_*", "fuse_*",
	     "request_wait_answer", "p9_*", "ceph_*", "cifs_*", "smb2_*"),
	RULE(CALLER, BLOCKED_VFORK, "wait_for_vfork_done", "kernel_clone", "do_fork"),
	RULE(DECISIVE, BLOCKED_FROZEN, "refrigerator"),
	/* This thread naps between its rounds of writing metadata. */
	RULE(CALLER, BLOCKED_TIMER, "xfsaild"),

	RULE(PRIMITIVE, BLOCKED_FOLIO, "folio_wait_*", "folio_put_wait_locked", "wait_on_page_*",
	     "put_and_wait_on_page_locked"),
	RULE(PRIMITIVE, BLOCKED_IO, "io_schedule*", "bit_wait_io*", "wait_for_completion_io*",
	     "wait_for_common_io"),
	RULE(PRIMITIVE, BLOCKED_TIMER, "msleep", "usleep_range*", "schedule_hrtimeout*",
	     "schedule_timeout_uninterruptible", "schedule_timeout_killable"),
	RULE(PRIMITIVE, BLOCKED_MISC, "traceiter_sched_switch", "trace_sched_switch",
	     "do_trace_sched_switch", "switch_to", "schedule", "schedule_preempt_disabled",
	     "schedule_timeout", "wait_for_completion*", "wait_for_common", "do_wait_for_common",
	     "bit_wait*", "wait_on_bit*", "out_of_line_wait_on_bit*"),
};

/* A compiler's suffix, such as ".isra.0", is ignored. */
static bool matches(const char *pattern, const char *function)
{
	while (*pattern && *pattern == *function) {
		pattern++;
		function++;
	}
	return *pattern == '*' || (!*pattern && (!*function || *function == '.'));
}

struct lm_sleep_hint lm_sleep_hint(const char *function, const char *module)
{
	const char *const *pattern;
	const struct rule *rule;

	if (!strcmp(module, KBUILD_MODNAME))
		return (struct lm_sleep_hint){ LM_ROLE_OWN };
	while (*function == '_')
		function++;
	for (rule = rules; rule < rules + ARRAY_SIZE(rules); rule++)
		for (pattern = rule->functions; *pattern; pattern++)
			if (matches(*pattern, function))
				return rule->hint;
	return (struct lm_sleep_hint){ LM_ROLE_NONE };
}

enum lockmon_type lm_sleep_type(const struct lm_sleep_hint *hints, unsigned int count)
{
	enum lockmon_type type = LOCKMON_TYPE_BLOCKED_MISC;
	bool in_primitives = true;
	unsigned int i;

	for (i = 0; i < count; i++)
		if (hints[i].role == LM_ROLE_OWN)
			return LM_NOT_A_WAIT;
	for (i = 0; i < count; i++) {
		if (hints[i].role == LM_ROLE_DECISIVE ||
		    (hints[i].role == LM_ROLE_CALLER && in_primitives))
			return hints[i].type;
		in_primitives &= hints[i].role == LM_ROLE_PRIMITIVE;
		if (in_primitives && hints[i].type != LOCKMON_TYPE_BLOCKED_MISC)
			type = hints[i].type;
	}
	return type;
}
