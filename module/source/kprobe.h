/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Placing and removing kprobes. Process context.
 *
 * The kernel may fail to remove one, as when ftrace has shut itself down, and then
 * keeps it on its lists for good. So they are allocated, and can outlive the module.
 */
#ifndef LM_SOURCE_KPROBE_H
#define LM_SOURCE_KPROBE_H

#include <linux/kprobes.h>

/* Sets *@placed to a copy of @model that is running, or fails and leaves it alone. */
int lm_kprobe_place(struct kprobe **placed, const struct kprobe *model);
int lm_kretprobe_place(struct kretprobe **placed, const struct kretprobe *model);
/* No handler runs once these return. They clear *@placed, which may be NULL already. */
void lm_kprobe_remove(struct kprobe **placed);
void lm_kretprobe_remove(struct kretprobe **placed);

/*
 * A kprobe that is optimised into a jump cannot divert anything, and hides the stack
 * from ORC. A post handler at its address prevents that. But one that rides on ftrace
 * must not have a post handler: if it joins another tool's kprobe that has none, older
 * kernels fail to disarm either.
 */
static inline bool lm_kprobe_may_be_optimised(struct kprobe *placed)
{
	return IS_ENABLED(CONFIG_OPTPROBES) && !kprobe_ftrace(placed);
}

void lm_kprobe_post_nothing(struct kprobe *probe, struct pt_regs *regs, unsigned long flags);

#endif /* LM_SOURCE_KPROBE_H */
