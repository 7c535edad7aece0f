// SPDX-License-Identifier: GPL-2.0
/*
 * Calls through a looked-up address, as lockmon must not. It is there to show
 * that the check for that works, and is never loaded.
 */
#include <linux/kprobes.h>
#include <linux/module.h>

static struct kprobe probe = { .symbol_name = "nr_processes" };

static int __init decoy_init(void)
{
	int (*function)(void);

	if (register_kprobe(&probe))
		return -ENOENT;
	function = (int (*)(void))probe.addr;
	unregister_kprobe(&probe);
	return -function();
}
module_init(decoy_init);

MODULE_DESCRIPTION("A module that lockmon's checks must reject");
MODULE_LICENSE("GPL");
