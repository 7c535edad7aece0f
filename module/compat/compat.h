/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What differs between kernels and architectures. The LM_HAVE_* macros come from
 * trial compilation; nothing here or elsewhere compares version numbers.
 */
#ifndef LM_COMPAT_COMPAT_H
#define LM_COMPAT_COMPAT_H

#include <linux/mm.h>
#include <linux/ptrace.h>
#include <linux/rtmutex.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

#include "kernel-features.h"

#if !defined(CONFIG_64BIT) || !defined(CONFIG_SMP) || !defined(CONFIG_NET) || \
	!defined(CONFIG_TRACEPOINTS) || !defined(CONFIG_KALLSYMS) || !defined(CONFIG_STACKTRACE)
#error "lockmon needs a 64-bit kernel with SMP, NET, TRACEPOINTS, KALLSYMS and STACKTRACE"
#endif

#if defined(CONFIG_KRETPROBES) && (defined(CONFIG_X86_64) || defined(CONFIG_ARM64))
#define LM_HAVE_KPROBES 1
#endif

#ifdef CONFIG_KFENCE
#include <linux/kfence.h>
#else
static inline bool is_kfence_address(const void *address)
{
	return false;
}
#endif

#ifndef LM_HAVE_RT_MUTEX_BASE
#define rt_mutex_base rt_mutex
#endif

/*
 * Where sleeping locks keep their inner spinlock. Under PREEMPT_RT, mutexes and
 * rwsems are built on rt-mutexes and wait under the RT types.
 */
#ifdef CONFIG_PREEMPT_RT
#define LM_MUTEX_INNER	0
#define LM_RWSEM_INNER	0
#define LM_RWBASE_INNER	offsetof(struct rwbase_rt, rtmutex)
#else
#define LM_MUTEX_INNER	offsetof(struct mutex, wait_lock)
#define LM_RWSEM_INNER	offsetof(struct rw_semaphore, wait_lock)
#define LM_RWBASE_INNER	0
#endif

/* Whether the task is first in the queue of @mutex. A waiter's entry is on its stack. */
static __always_inline bool lm_mutex_has_current_first(const struct mutex *mutex)
{
#if defined(CONFIG_PREEMPT_RT)
	return false;
#elif defined(LM_HAVE_MUTEX_FIRST_WAITER)
	return object_is_on_stack(READ_ONCE(mutex->first_waiter));
#else
	return object_is_on_stack(READ_ONCE(mutex->wait_list.next)) && !list_empty(&mutex->wait_list);
#endif
}

/* What a kretprobe takes besides its instances: room on each CPU for all to be free there. */
static inline size_t lm_kretprobe_pool_size(unsigned int instances)
{
#ifdef LM_HAVE_OBJPOOL
	return num_possible_cpus() * (roundup_pow_of_two(instances) * sizeof(long) + PAGE_SIZE);
#else
	return 0;
#endif
}

#if defined(LM_HAVE_PTDESC)
#define LM_PAGE_PTL	offsetof(struct ptdesc, ptl)
#elif defined(LM_HAVE_PAGE_PTL)
#define LM_PAGE_PTL	offsetof(struct page, ptl)
#endif

/* Whether @address is in the kernel's linear map of memory. */
static inline bool lm_is_linear(unsigned long address)
{
	return address >= PAGE_OFFSET && address < (unsigned long)high_memory;
}

/* The word at a kernel address, or 0 if it cannot be read. */
static inline unsigned long lm_peek_word(unsigned long address)
{
	unsigned long word;

	return copy_from_kernel_nofault(&word, (const void *)address, sizeof(word)) ? 0 : word;
}

/* Copies within one page of user memory, or fails, without taking a fault. */
static inline bool lm_copy_user_page(u8 *to, const u8 __user *from, size_t size)
{
#ifdef CONFIG_X86
	/* Older copy_from_user_nofault() does not check whose page tables are loaded. */
	return !copy_from_user_nmi(to, from, size);
#else
	return !copy_from_user_nofault(to, from, size);
#endif
}

#endif /* LM_COMPAT_COMPAT_H */
