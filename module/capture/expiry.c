// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "capture/capture.h"
#include "capture/expiry.h"
#include "control/follow.h"
#include "control/orc_cache.h"
#include "naming/cgroup.h"
#include "naming/members.h"

/* A removed cgroup is kept for one or two of these, in which its last tasks finish exiting. */
#define CGROUP_PERIOD (2 * HZ)

/* Names all waits so far. If @addresses_expire, it then forgets what addresses meant. */
static void name_waits(struct lm_capture *capture, bool addresses_expire)
{
	struct lm_watchdog_worker *watchdog = &capture->watchdog;
	struct lm_fold *fold = &capture->fold;

	lm_quiet_mutex_lock(&fold->mutex);
	lm_fold_now(fold);
	if (addresses_expire)
		lm_resolver_expire(&fold->store->resolver);
	lm_quiet_mutex_unlock(&fold->mutex);

	lm_quiet_mutex_lock(&watchdog->mutex);
	lm_watchdog_update(watchdog);
	if (addresses_expire)
		lm_resolver_expire(&watchdog->log->resolver);
	lm_quiet_mutex_unlock(&watchdog->mutex);
}

/* A module's init text is freed just after it goes live, and the rest just after it is unloaded. */
static int on_module_change(struct notifier_block *block, unsigned long state, void *module)
{
	struct lm_capture *captures[LOCKMON_MAX_CAPTURES];
	unsigned int count;

	lm_captures_await_start();
	for (count = lm_capture_get_all(captures); count--; lm_capture_put(captures[count])) {
		name_waits(captures[count], true);
		lm_follow_module(&captures[count]->state, module, state);
	}

	lm_orc_cache_clear();
	lm_members_forget_caches();
	return NOTIFY_DONE;
}

static struct notifier_block module_notifier = { .notifier_call = on_module_change };

static void expire_cgroups(struct work_struct *work)
{
	struct lm_capture *captures[LOCKMON_MAX_CAPTURES];
	unsigned int count;

	if (!IS_ENABLED(CONFIG_CGROUPS) || lm_cgroups_get())
		return;

	if (lm_cgroups_are_expiring()) {
		for (count = lm_capture_get_all(captures); count--; lm_capture_put(captures[count]))
			name_waits(captures[count], false);
		lm_cgroups_expire();
	}
	if (lm_cgroups_mark_expiring())
		queue_delayed_work(lm_fold_queue(), to_delayed_work(work), CGROUP_PERIOD);
	lm_cgroups_put();
}

static DECLARE_DELAYED_WORK(cgroup_work, expire_cgroups);

static void on_cgroup_removal(struct irq_work *request)
{
	/* With no capture yet there is no queue, and only a scan is using the table. */
	if (!IS_ENABLED(CONFIG_CGROUPS) || !lm_fold_queue())
		return;

	/* Removed cgroups must not fill the table. */
	if (atomic_read(&lm_cgroups.nr_removed) > lm_cgroups.size / 16)
		mod_delayed_work(lm_fold_queue(), &cgroup_work, 0);
	else
		queue_delayed_work(lm_fold_queue(), &cgroup_work, CGROUP_PERIOD);
}

static struct irq_work cgroup_removal;

int lm_expiry_init(void)
{
	init_irq_work(&cgroup_removal, on_cgroup_removal);
	if (IS_ENABLED(CONFIG_CGROUPS))
		lm_cgroups.on_removal = &cgroup_removal;
	return register_module_notifier(&module_notifier);
}

void lm_expiry_exit(void)
{
	unregister_module_notifier(&module_notifier);

	/* The worker may have the last reference to a capture, whose probes can queue it again. */
	cancel_delayed_work_sync(&cgroup_work);
	irq_work_sync(&cgroup_removal);
	cancel_delayed_work_sync(&cgroup_work);
}
