// SPDX-License-Identifier: GPL-2.0
#include "compat/compat.h"
#include "source/kprobe.h"
#include "util/memory.h"

#ifdef LM_HAVE_KPROBES
void lm_kprobe_post_nothing(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
}

int lm_kprobe_place(struct kprobe **placed, const struct kprobe *model)
{
	struct kprobe *probe = kmemdup(model, sizeof(*model), LM_GFP);
	int err = probe ? register_kprobe(probe) : -ENOMEM;

	if (err)
		kfree(probe);
	else
		*placed = probe;
	return err;
}

int lm_kretprobe_place(struct kretprobe **placed, const struct kretprobe *model)
{
	struct kretprobe *probe = kmemdup(model, sizeof(*model), LM_GFP);
	int err = probe ? register_kretprobe(probe) : -ENOMEM;

	if (err)
		kfree(probe);
	else
		*placed = probe;
	return err;
}

/* The only sign that unregistering has failed is that the address is gone. */
static bool silence_if_stuck(struct kprobe *probe)
{
	if (probe->addr)
		return false;
	probe->flags |= KPROBE_FLAG_DISABLED;
	synchronize_rcu();
	return true;
}

void lm_kprobe_remove(struct kprobe **placed)
{
	struct kprobe *probe = *placed;

	if (!probe)
		return;
	*placed = NULL;
	unregister_kprobe(probe);
	if (!silence_if_stuck(probe))
		kfree(probe);
}

/* Tasks that are still asleep return through the kernel's trampoline, not through us. */
void lm_kretprobe_remove(struct kretprobe **placed)
{
	struct kretprobe *probe = *placed;

	if (!probe)
		return;
	*placed = NULL;
	unregister_kretprobe(probe);
	WRITE_ONCE(probe->handler, NULL);
	if (!silence_if_stuck(&probe->kp))
		kfree(probe);
}
#endif
