/* SPDX-License-Identifier: GPL-2.0 */
/* How each architecture identifies a stack frame. Any context; no locks. */
#ifndef LM_COMPAT_STACK_H
#define LM_COMPAT_STACK_H

#include <linux/kernel.h>
#include <linux/kprobes.h>
#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/sched/task_stack.h>

#include "compat/compat.h"

/* A return address. All x86-64 kernel code is in the top 2 GiB, so 32 bits are enough there. */
struct lm_frame {
#ifdef CONFIG_X86_64
	s32 value;
#else
	s64 value;
#endif
};

/*
 * The frame at which a saved stack starts. It is in the locking code that called the
 * probe, so that lockmon's own frames are left out. It is small enough to pass in
 * registers, and is valid only until the function that made it returns.
 */
struct lm_stack_start {
#ifdef CONFIG_X86_64
	const unsigned long *return_slot;
	unsigned long bp;
#else
	unsigned long ip;
	const unsigned long *frame;	/* points at the address of that frame's record */
#endif
};

#ifdef CONFIG_X86_64
/* Starts a stack at the caller of the function in which this is written. */
#define LM_STACK_START_HERE ({						\
	const unsigned long *__frame = __builtin_frame_address(0);	\
	(struct lm_stack_start){ __frame + 1, READ_ONCE_NOCHECK(*__frame) };	\
})

/* Starts a stack at the caller of a function that a kprobe has stopped at its entry. */
static inline struct lm_stack_start lm_stack_start_at_entry(struct pt_regs *regs)
{
	return (struct lm_stack_start){ (const unsigned long *)regs->sp, regs->bp };
}

static inline unsigned long lm_stack_start_ip(struct lm_stack_start start)
{
	return READ_ONCE_NOCHECK(*start.return_slot);
}

/* Returns an address on the stack that is below all the frames from @start on. */
static inline unsigned long lm_stack_start_sp(struct lm_stack_start start)
{
	return (unsigned long)start.return_slot;
}

/* With frame records, returns the record of the function that @start is in. */
static inline unsigned long lm_stack_start_record(struct lm_stack_start start)
{
	return start.bp;
}

/* An exception points the frame pointer one byte into the registers that it has saved. */
static inline const struct pt_regs *lm_record_registers(unsigned long record)
{
	return record & 1 ? (const struct pt_regs *)(record - 1) : NULL;
}
#else
#define LM_STACK_START_HERE ((struct lm_stack_start){ _RET_IP_, __builtin_frame_address(0) })

#ifdef CONFIG_ARM64
static inline struct lm_stack_start lm_stack_start_at_entry(struct pt_regs *regs)
{
	return (struct lm_stack_start){
		procedure_link_pointer(regs), (const unsigned long *)&regs->regs[29]
	};
}
#endif

static inline unsigned long lm_stack_start_ip(struct lm_stack_start start)
{
	return start.ip;
}

static inline unsigned long lm_stack_start_sp(struct lm_stack_start start)
{
	return (unsigned long)start.frame;
}

static inline unsigned long lm_stack_start_record(struct lm_stack_start start)
{
	return READ_ONCE_NOCHECK(*start.frame);
}

static inline const struct pt_regs *lm_record_registers(unsigned long record)
{
	return NULL;
}
#endif

/* Whether each function keeps a record of its caller's record and its return address. */
#define LM_HAS_FRAME_RECORDS (IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER) || IS_ENABLED(CONFIG_ARM64))

/* Whether a tracer has replaced return addresses on @task's stack, and the kernel can undo that. */
static __always_inline bool lm_returns_are_hooked(const struct task_struct *task)
{
	bool hooked = false;

#ifdef LM_HAVE_RETHOOKS
	hooked |= !!task->rethooks.first;
#endif
#ifdef LM_HAVE_KRETPROBE_INSTANCES
	hooked |= !!task->kretprobe_instances.first;
#endif
#if defined(LM_HAVE_GRAPH_DEPTH)
	hooked |= task->ret_stack && task->curr_ret_depth >= 0;
#elif defined(CONFIG_FUNCTION_GRAPH_TRACER)
	hooked |= task->ret_stack && task->curr_ret_stack >= 0;
#endif
	return hooked;
}

/*
 * From 5.11 to 5.15, x86's unwinders report a kretprobe's trampoline, though the task has a list of
 * the true addresses, innermost first. This puts those in the current task's @count @frames.
 */
static inline void lm_unhook_returns(struct lm_frame *frames, unsigned int count)
{
#if defined(LM_HAVE_KRETPROBE_INSTANCES) && !defined(LM_HAVE_RETHOOKS) && defined(CONFIG_X86_64)
	const struct llist_node *node = current->kretprobe_instances.first;
	const struct kretprobe_instance *hook;
	unsigned int i;

	for (i = 0; node && i < count; i++) {
		hook = llist_entry(node, struct kretprobe_instance, llist);
		if (!object_is_on_stack(hook->fp))
			return;
		if (frames[i].value != READ_ONCE_NOCHECK(*(const long *)hook->fp))
			continue;
		frames[i].value = (unsigned long)hook->ret_addr;
		node = node->next;
		/* Two kretprobes on one function each replace the address. */
		if (node && llist_entry(node, struct kretprobe_instance, llist)->fp == hook->fp) {
			frames[i].value = (unsigned long)llist_entry(node, typeof(*hook), llist)->ret_addr;
			node = node->next;
		}
	}
#endif
}

/* An arm64 kernel may keep a signature in the top bits of a saved return address. */
static inline unsigned long lm_return_address(unsigned long saved)
{
#ifdef CONFIG_ARM64
	return saved | ~0UL << VA_BITS_MIN;
#else
	return saved;
#endif
}

#endif /* LM_COMPAT_STACK_H */
