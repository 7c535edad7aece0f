// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "capture/capture.h"
#include "naming/function.h"
#include "naming/location.h"
#include "naming/members.h"
#include "naming/slab.h"
#include "netlink/access.h"
#include "netlink/family.h"
#include "scan/running.h"
#include "source/tracepoint.h"

static int __init lockmon_init(void)
{
	int err;

	lm_access_init();
	lm_slab_init();
	lm_members_init();
	lm_location_init();
	lm_functions_init();
	lm_tracepoints_init();
	lm_watchdog_module_init(lm_netlink_announce);
	err = lm_captures_init();
	if (err)
		return err;
	err = lm_netlink_init();
	if (err)
		lm_captures_exit();
	return err;
}

static void __exit lockmon_exit(void)
{
	lm_netlink_exit();
	lm_captures_exit();
	lm_running_exit();
}

module_init(lockmon_init);
module_exit(lockmon_exit);

MODULE_DESCRIPTION("Kernel lock contention profiler");
MODULE_LICENSE("GPL");
MODULE_VERSION(LM_VERSION);
