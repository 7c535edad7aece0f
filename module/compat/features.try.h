/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each FEATURE line becomes "#define LM_HAVE_name 1" in features.tried.h, if the target's
 * headers have what it mentions. Include compat.h to get them. This file has no code, so
 * it suits any context.
 */
#ifndef LM_COMPAT_FEATURES_H
#define LM_COMPAT_FEATURES_H

#ifdef LM_TRIAL
#include <linux/cgroup.h>
#include <linux/irq.h>
#include <linux/kprobes.h>
#include <linux/kthread.h>
#include <linux/list_lru.h>
#include <linux/mmzone.h>
#include <linux/percpu-rwsem.h>
#include <linux/rtmutex.h>
#include <linux/sched/isolation.h>
#include <linux/security.h>
#include <linux/semaphore.h>
#include <linux/slab.h>
#include <linux/stacktrace.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>
#include <net/genetlink.h>
#include <trace/events/lock.h>
#include <trace/events/sched.h>
#include <trace/events/timer.h>

#define FEATURE(name, expression) _Static_assert(sizeof(typeof(expression) *), #name)
#define TASK struct task_struct *
/* This compiles only if the tracepoint @event has exactly these parameters. */
#define TAKES(event, ...) \
	(*(char (*)[__builtin_types_compatible_p(typeof(trace_##event), void (__VA_ARGS__)) ?: -1])0)
#endif

/* Enterprise Linux 9.2 has the tracepoints without this flag, and no lock fires them. */
FEATURE(CONTENTION_TRACEPOINTS, LCB_F_MUTEX);
FEATURE(RELEASE_TRACEPOINT, check_trace_callback_type_contended_release);
FEATURE(SWITCH_STATE, TAKES(sched_switch, bool, TASK, TASK, unsigned int));
FEATURE(HRTIMER_TIME_BY_VALUE, TAKES(hrtimer_expire_entry, struct hrtimer *, ktime_t));
FEATURE(TASK___STATE, ((struct task_struct *)0)->__state);
FEATURE(TASK_THROTTLED, ((struct task_struct *)0)->throttled);
FEATURE(RETHOOKS, ((struct task_struct *)0)->rethooks);
FEATURE(KRETPROBE_INSTANCES, ((struct task_struct *)0)->kretprobe_instances);
FEATURE(GRAPH_DEPTH, ((struct task_struct *)0)->curr_ret_depth);
FEATURE(DELAYED_DEQUEUE, ((struct sched_entity *)0)->sched_delayed + 0);
FEATURE(HUGE_VMALLOC, arch_vmap_pmd_supported);
FEATURE(RT_MUTEX_BASE, ((struct rt_mutex_base *)0)->owner);
FEATURE(MUTEX_FIRST_WAITER, ((struct mutex *)0)->first_waiter);
FEATURE(RWSEM_FIRST_WAITER, ((struct rw_semaphore *)0)->first_waiter);
FEATURE(SEMAPHORE_FIRST_WAITER, ((struct semaphore *)0)->first_waiter);
FEATURE(LOCKDOWN_REASONS, security_locked_down);
FEATURE(KERNEL_ARGUMENTS, regs_get_kernel_argument);
FEATURE(RWSEM_OWNER_FLAGS, ((struct rw_semaphore *)0)->owner.counter);
FEATURE(KTHREAD_FUNC, kthread_func);
FEATURE(FAMILY_POLICY, ((struct genl_family *)0)->policy);
FEATURE(NOFAULT_COPIES, copy_from_kernel_nofault);
FEATURE(STACK_TRACE_SAVE, stack_trace_save);
FEATURE(PAGE_OFFLINE, PageOffline);
FEATURE(KFREE_SENSITIVE, kfree_sensitive);
FEATURE(STR_HAS_PREFIX, str_has_prefix);
FEATURE(TOTALRAM_FUNCTION, totalram_pages());
FEATURE(HOUSEKEEPING_TYPES, HK_TYPE_DOMAIN);
FEATURE(OBJPOOL, ((struct objpool_head *)0)->cpu_slots);
FEATURE(LRUVEC_LOCK, ((struct lruvec *)0)->lru_lock);
FEATURE(LIST_LRU_ONE_LOCK, ((struct list_lru_one *)0)->lock);

/* Only kernels before 5.10 have these. */
FEATURE(VMALLOC_PROTECTION, __vmalloc(0, GFP_KERNEL, (pgprot_t){}));
FEATURE(LOCKDOWN_SWITCH, __kernel_is_locked_down);
FEATURE(JPROBES, ((struct kprobe *)0)->break_handler);
FEATURE(RWSEM_IN_PERCPU_RWSEM, ((struct percpu_rw_semaphore *)0)->rw_sem);
FEATURE(MEMCG_CACHES, memcg_create_kmem_cache);
FEATURE(MEMCG_CACHE_PARAMS, ((struct memcg_cache_params *)0)->root_cache);
FEATURE(ASSEMBLY_ENTRIES, apic_timer_interrupt);
FEATURE(SCHED_RCU, synchronize_sched);

#endif /* LM_COMPAT_FEATURES_H */
