/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LM_COMPAT_ORIGIN_H
#define LM_COMPAT_ORIGIN_H

#include <linux/kernel.h>
#include <linux/ptrace.h>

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

#endif /* LM_COMPAT_ORIGIN_H */
