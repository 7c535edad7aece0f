/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between kernels that have LM_HAVE_KPROBES. Any context; no locks. */
#ifndef LM_COMPAT_KPROBES_H
#define LM_COMPAT_KPROBES_H

#include <linux/kprobes.h>
#include <linux/spinlock.h>

#include "compat/compat.h"

/* Each of these keeps its arguments only on a kernel that has those slow paths. */
#ifdef CONFIG_PARAVIRT_SPINLOCKS
#define LM_IF_PARAVIRT_SPINLOCKS(...)	__VA_ARGS__
#define LM_IF_NATIVE_SPINLOCKS(...)
#else
#define LM_IF_PARAVIRT_SPINLOCKS(...)
#define LM_IF_NATIVE_SPINLOCKS(...)	__VA_ARGS__
#endif

#ifdef CONFIG_QUEUED_RWLOCKS
#define LM_IF_QUEUED_RWLOCKS(...)	__VA_ARGS__
#else
#define LM_IF_QUEUED_RWLOCKS(...)
#endif

/*
 * Whether a handler may send the CPU elsewhere just by changing its registers. A kernel that still
 * has the machinery of jprobes would go on with preemption off, and the kprobe in progress.
 */
#define LM_KPROBES_CAN_DIVERT (!__is_defined(LM_HAVE_JPROBES))

#ifndef LM_HAVE_KERNEL_ARGUMENTS
/* At a function's first instruction, returns its argument @n, which here must be 0 or 1. */
static inline unsigned long regs_get_kernel_argument(struct pt_regs *regs, unsigned int n)
{
#ifdef CONFIG_X86_64
	return n ? regs->si : regs->di;
#else
	return regs->regs[n];
#endif
}
#endif

/*
 * The memory that a kretprobe needs besides its instances. Newer kernels give each CPU a
 * free list with room for all of them.
 */
static inline size_t lm_kretprobe_pool_size(unsigned int instances)
{
#ifdef LM_HAVE_OBJPOOL
	return num_possible_cpus() * (roundup_pow_of_two(instances) * sizeof(long) + PAGE_SIZE);
#else
	return 0;
#endif
}

#endif /* LM_COMPAT_KPROBES_H */
