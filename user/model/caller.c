// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/caller.h"

/*
 * Names are given without leading underscores. One that ends in '*' is a prefix. Prefixes
 * do not apply in modules, where an unrelated function could start with the same letters.
 */
static const char *const locking_code[] = {
	/* Tracepoints and the unwinder. */
	"traceiter_conten*", "trace_conten*", "do_trace_conten*", "SCT__tp_func_*",
	"stack_trace_save*", "save_stack_trace", "arch_stack_walk", "return_to_handler",

	/* Kprobes, and the ftrace calls and breakpoints that implement them. */
	"pre_handler_kretprobe", "aggr_pre_handler", "opt_pre_handler", "optimized_callback",
	"kprobe_ftrace_handler", "kprobe_int3_handler", "kprobe_handler",
	"kprobe_breakpoint_handler", "kprobe_brk_handler", "kretprobe_trampoline*",
	"arch_rethook_trampoline*", "ftrace_call*", "ftrace_regs_call*", "ftrace_ops_assist_func",
	"ftrace_ops_list_func", "ftrace_ops_no_ops", "arch_ftrace_ops_list_func",
	"int3", "do_int3", "exc_int3", "asm_exc_int3",
	"call_break_hook", "call_el1_break_hook", "brk_handler", "do_debug_exception",
	"do_el1_brk64", "el1_brk64", "el1_dbg", "el1_sync*", "el1h_64_sync*",

	/* Spinning locks. */
	"queued_spin_*", "native_queued_spin_*", "pv_queued_spin_*", "raw_callee_save_*",
	"resilient_queued_spin_*", "queued_read_lock*", "queued_write_lock*",
	"raw_spin_*", "raw_res_spin_*", "raw_read_*", "raw_write_*",
	"do_raw_spin_*", "do_raw_read_*", "do_raw_write_*",
	"spin_lock", "spin_lock_bh", "spin_lock_irq", "spin_lock_irqsave",

	/* Sleeping locks. Releasing one takes its inner spinlock. */
	"mutex_lock*", "mutex_unlock*", "mutex_trylock*", "mutex_optimistic_spin", "ww_mutex_*",
	"mutex_spin_on_owner", "osq_lock", "rwsem_*", "call_rwsem_*",
	"down_read*", "down_write*", "up_read*", "up_write*", "downgrade_write",
	"down", "down_common", "down_interruptible", "down_killable", "down_timeout",
	"down_trylock", "up", "percpu_down_*", "percpu_up_*", "percpu_rwsem_*",

	/* Priority-inheriting locks, on which PREEMPT_RT builds the others. */
	"rt_mutex_lock*", "rt_mutex_slow*", "rt_mutex_unlock", "rt_mutex_trylock",
	"rt_mutex_timed_lock", "rt_mutex_futex_*", "rt_mutex_adjust_prio_chain",
	"rt_mutex_start_proxy_lock", "rt_mutex_wait_proxy_lock", "rt_mutex_cleanup_proxy_lock",
	"task_blocks_on_rt_mutex", "try_to_take_rt_mutex", "mark_wakeup_next_waiter",
	"remove_waiter", "rt_spin_*", "rt_read_*", "rt_write_*", "rtlock_*", "rwbase_*",

	/* Wrappers that do nothing but take a lock for their caller. */
	"atomic_dec_and_lock*", "atomic_dec_and_raw_lock*", "atomic_dec_and_mutex_lock",
	"refcount_dec_and_lock*", "refcount_dec_and_mutex_lock", "lockref_*",
	"task_rq_lock", "double_rq_lock", "rq_lock", "rq_lock_irq*", "lock_task_sighand",
	"mmap_read_lock*", "mmap_write_lock*", "inode_lock", "inode_lock_shared",
	"inode_lock_nested", "folio_lruvec_lock*", "lock_page_lruvec*", "pte_offset_map_lock",
	"cpus_read_lock", "rtnl_lock", "rtnl_lock_killable", "rtnl_lock_interruptible",
};

/* The scheduler, and the ways to wait that are built on it. */
static const char *const waiting_code[] = {
	"traceiter_sched_switch", "trace_sched_switch", "do_trace_sched_switch", "switch_to",
	"preempt_schedule*", "cond_resched*", "irqentry_exit_cond_resched", "rt_mutex_schedule",
	"schedule", "schedule_preempt_disabled", "schedule_timeout*", "schedule_hrtimeout*",
	"io_schedule*", "blk_io_schedule", "blk_wait_io", "msleep", "usleep_range*",
	"wait_for_completion*", "wait_for_common*", "do_wait_for_common",
	"bit_wait*", "wait_on_bit*", "out_of_line_wait_on_bit*", "lock_buffer", "wait_on_buffer",
	"folio_wait_*", "folio_lock*", "folio_put_wait_locked", "wait_on_page_*", "lock_page*",
	"put_and_wait_on_page_locked", "lock_sock*", "vma_start_write*", "vma_enter_locked",
	"vma_start_exclude_readers", "vma_exclude_readers*", "wait_rcu_gp", "synchronize_rcu*",
	"synchronize_srcu*", "flush_work*",
};

static bool matches(const char *pattern, const char *function, bool in_module)
{
	while (*pattern && *pattern == *function) {
		pattern++;
		function++;
	}
	return *pattern == '*' ? !in_module : *pattern == *function;
}

static bool matches_any(const char *const *patterns, size_t count, const char *function,
			const char *module)
{
	if (!function)
		return false;
	function += strspn(function, "_");
	for (size_t i = 0; i < count; i++) {
		if (*patterns[i] == *function && matches(patterns[i], function, module))
			return true;
	}
	return false;
}

bool is_locking_code(const char *function, const char *module)
{
	/* The kernel reports generated trampolines as part of these pseudo-modules. */
	if (module && (!strcmp(module, "lockmon") || !strcmp(module, "__builtin__ftrace") ||
		       !strcmp(module, "__builtin__kprobes")))
		return true;
	return matches_any(locking_code, ARRAY_SIZE(locking_code), function, module);
}

bool is_scheduler_code(const char *function)
{
	return function && (!strcmp(function, "__schedule") || !strcmp(function, "__switch_to") ||
			    strstr(function, "_sched_switch"));
}

bool is_waiting_code(const char *function, const char *module)
{
	return matches_any(waiting_code, ARRAY_SIZE(waiting_code), function, module);
}

bool is_waking_code(const char *function)
{
	static const char *const waking_code[] = {
		"traceiter_sched_waking", "trace_sched_waking", "try_to_wake_up", "wake_up*",
		"default_wake_function", "autoremove_wake_function", "wake_page_function",
		"wake_bit_function", "percpu_rwsem_wake_function", "rcuwait_wake_up", "swake_up*",
		"rt_mutex_postunlock", "complete", "complete_all", "complete_with_flags",
	};

	return matches_any(waking_code, ARRAY_SIZE(waking_code), function, NULL);
}

bool is_outermost_code(const char *function)
{
	/* Entries from user space, the start of a thread or CPU, and entries of interrupts. */
	static const char *const entries[] = {
		"entry_SYS*", "entry_INT80*", "asm_int80*", "asm_fred_entrypoint*", "el0t_64_sync",
		"el0t_32_sync", "el0_sync", "ret_from_fork*", "secondary_startup_64*",
		"common_startup_64", "asm_sysvec_*", "asm_common_interrupt",
		"asm_spurious_interrupt", "asm_exc_nmi", "end_repeat_nmi", "el1h_64_irq",
		"el1h_64_fiq", "el1_irq", "common_interrupt", "apic_timer_interrupt",
		"call_function_interrupt", "call_function_single_interrupt", "reschedule_interrupt",
		"irq_work_interrupt", "hyperv_callback_vector", "xen_hvm_callback_vector",
	};

	for (size_t i = 0; function && i < ARRAY_SIZE(entries); i++) {
		if (matches(entries[i], function, false))
			return true;
	}
	return false;
}
