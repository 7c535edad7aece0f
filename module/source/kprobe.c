// SPDX-License-Identifier: GPL-2.0
#include "compat/rcu.h"
#include "source/kprobe.h"
#include "util/memory.h"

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

int lm_kprobe_place_unoptimised(struct kprobe **placed, const char *function,
				kprobe_pre_handler_t handler)
{
	struct kprobe model = { .symbol_name = function, .pre_handler = handler };
	int err = lm_kprobe_place(placed, &model);

	if (err || !lm_kprobe_may_be_optimised(*placed))
		return err;
	lm_kprobe_remove(placed);
	model.post_handler = lm_kprobe_post_nothing;
	return lm_kprobe_place(placed, &model);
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

/* Unregistering returns nothing, but clears the address if it fails. Returns true then. */
static bool silence_if_stuck(struct kprobe *probe)
{
	if (probe->addr)
		return false;
	probe->flags |= KPROBE_FLAG_DISABLED;
	lm_synchronize();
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

/* A task that is still asleep returns through the kernel's trampoline, which is safe. */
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
