/* SPDX-License-Identifier: GPL-2.0 */
/* The running context's kernel stack. Safe in probes, with interrupts off. */
#ifndef LM_STACK_H
#define LM_STACK_H

#include <linux/ptrace.h>

#include "key.h"

/*
 * Where a stack starts: the return from a probe, or from a probed function, to
 * the locking code. It is small so that it travels in registers.
 */
struct lm_origin {
#ifdef CONFIG_X86_64
	const unsigned long *return_slot;
	unsigned long bp;
#else
	unsigned long ip;
#endif
};

#ifdef CONFIG_X86_64
/* The origin for the caller of the function that this is written in. */
#define LM_ORIGIN_HERE ({						\
	const unsigned long *__frame = __builtin_frame_address(0);	\
	(struct lm_origin){ __frame + 1, READ_ONCE_NOCHECK(*__frame) };	\
})

/* The origin for the caller of a function that is stopped at its entry. */
static inline struct lm_origin lm_origin_at_entry(struct pt_regs *regs)
{
	return (struct lm_origin){ (const unsigned long *)regs->sp, regs->bp };
}

static inline unsigned long lm_origin_ip(struct lm_origin origin)
{
	return READ_ONCE_NOCHECK(*origin.return_slot);
}
#else
#define LM_ORIGIN_HERE ((struct lm_origin){ _RET_IP_ })

#ifdef CONFIG_ARM64
static inline struct lm_origin lm_origin_at_entry(struct pt_regs *regs)
{
	return (struct lm_origin){ procedure_link_pointer(regs) };
}
#endif

static inline unsigned long lm_origin_ip(struct lm_origin origin)
{
	return origin.ip;
}
#endif

/* At most this many frames of lockmon and of kprobes lie inside an origin. */
#define LM_PROBE_FRAMES 16

/* Entries in the per-CPU scratch space that a stack of @depth needs. */
static inline size_t lm_stack_scratch_entries(unsigned int depth)
{
	return depth + LM_PROBE_FRAMES;
}

/* Saves up to @depth frames, which is not 0, from @origin out. Returns how many. */
unsigned int lm_stack_save(struct lm_frame *frames, unsigned int depth, struct lm_origin origin,
			   unsigned long *scratch);

#endif /* LM_STACK_H */
