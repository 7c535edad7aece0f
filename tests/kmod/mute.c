// SPDX-License-Identifier: GPL-2.0
/*
 * The order "mute": contention_begin stays registered, but never fires, as on a kernel whose
 * vendor took the tracepoint without its call sites. Something must be using it already, or
 * the next user would turn it on again.
 */
#include <linux/tracepoint.h>

#include "lockfix.h"

static void mute_if_begin(struct tracepoint *tracepoint, void *data)
{
	int *err = data;

	if (strcmp(tracepoint->name, "contention_begin"))
		return;
	/* Newer kernels wrap the key in a structure with no other member. */
	static_key_disable((struct static_key *)&tracepoint->key);
	*err = 0;
}

int order_mute(struct order *order)
{
	int err = -ENOENT;

	for_each_kernel_tracepoint(mute_if_begin, &err);
	return err;
}
