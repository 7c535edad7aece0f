// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "capture/capture.h"
#include "capture/expiry.h"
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
	int err = lm_location_init();

	if (err)
		return err;

	lm_access_init();
	lm_slab_init();
	lm_members_init();
	lm_functions_init();
	lm_tracepoints_init();
	lm_watchdog_module_init(lm_netlink_announce);

	err = lm_expiry_init();
	if (err)
		goto free_locations;
	err = lm_netlink_init();
	if (!err)
		return 0;

	lm_expiry_exit();
free_locations:
	lm_location_exit();
	return err;
}

static void __exit lockmon_exit(void)
{
	lm_netlink_exit();
	lm_captures_stop_all();
	lm_expiry_exit();
	lm_captures_exit();
	lm_running_exit();
	lm_location_exit();
}

module_init(lockmon_init);
module_exit(lockmon_exit);

MODULE_DESCRIPTION("Kernel lock contention profiler");
MODULE_LICENSE("GPL");
MODULE_VERSION(LM_VERSION);
