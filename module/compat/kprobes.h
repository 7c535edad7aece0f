/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between kernels that have LM_HAVE_KPROBES. Any context; no locks. */
#ifndef LM_COMPAT_KPROBES_H
#define LM_COMPAT_KPROBES_H

#include <linux/kprobes.h>
#include <linux/spinlock.h>

#include "compat/compat.h"
#include "compat/isolation.h"

#define LM_CALL_OPCODE 0xe8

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

/*
 * Whether a kprobe on a spinning lock's slow path is safe. On an arm64 CPU in nohz_full, the entry
 * to a breakpoint's handler can take one of RCU's spinlocks, and would hit the breakpoint again.
 * Process context.
 */
static inline bool lm_kprobes_suit_spinlocks(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		if (IS_ENABLED(CONFIG_ARM64) && lm_cpu_is_tickless(cpu))
			return false;
	return LM_KPROBES_CAN_DIVERT;
}

/*
 * Whether another kprobe's handler runs before that of @probe. Those at one address are on a list,
 * newest first, whose head is the only one that is in the kernel's hash table. Call it in a handler.
 */
static inline bool lm_kprobe_comes_later(const struct kprobe *probe)
{
	const struct kprobe *before = list_entry(READ_ONCE(probe->list.prev), struct kprobe, list);
	unsigned long link;

	if (before == probe || READ_ONCE(probe->list.prev) == LIST_POISON2)
		return false;
	link = (unsigned long)READ_ONCE(before->hlist.pprev);
	return !link || link == (unsigned long)LIST_POISON2;
}

/*
 * Whether another user of ftrace, such as a tracer or a BPF program, hooks the function that @probe
 * is on. A function that has just one calls a trampoline, which is not in the kernel's image.
 */
static inline bool lm_kprobe_shares_ftrace(struct kprobe *probe)
{
#ifdef CONFIG_X86_64
	const u8 *call = probe->addr;

	return kprobe_ftrace(probe) && *call == LM_CALL_OPCODE &&
	       (unsigned long)call + 1 + sizeof(s32) + *(const s32 *)(call + 1) < MODULES_VADDR;
#else
	return false;
#endif
}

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
