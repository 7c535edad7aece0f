/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Registers and unregisters kprobes. Process context; the caller serialises.
 *
 * The kernel can fail to unregister a kprobe, for instance after ftrace has shut itself
 * down, and then keeps it on its lists for ever. So kprobes are allocated rather than
 * static, which lets such a one outlive the module.
 */
#ifndef LM_SOURCE_KPROBE_H
#define LM_SOURCE_KPROBE_H

#include "probe/handler/kretprobe.h"

/* These register a copy of @model and store it in *@placed, which a failure leaves alone. */
int lm_kprobe_place(struct kprobe **placed, const struct kprobe *model);
int lm_kretprobe_place(struct kretprobe **placed, const struct kretprobe *model);
/* The same for a kprobe whose @handler unwinds or diverts; see lm_kprobe_may_be_optimised(). */
int lm_kprobe_place_unoptimised(struct kprobe **placed, const char *function,
				kprobe_pre_handler_t handler);
/* No handler runs after these return. They clear *@placed, which may already be NULL. */
void lm_kprobe_remove(struct kprobe **placed);
void lm_kretprobe_remove(struct kretprobe **placed);

/*
 * The kernel may optimise a kprobe into a jump. Such a kprobe cannot divert the probed
 * function, and ORC cannot unwind through it. Giving it a post handler prevents the
 * optimisation.
 *
 * A kprobe that uses ftrace is never optimised, and must not have a post handler: if
 * another tool has a kprobe at that address without one, older kernels fail to disarm
 * both.
 */
static inline bool lm_kprobe_may_be_optimised(struct kprobe *placed)
{
	return IS_ENABLED(CONFIG_OPTPROBES) && !kprobe_ftrace(placed);
}

#endif /* LM_SOURCE_KPROBE_H */
