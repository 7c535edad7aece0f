// SPDX-License-Identifier: GPL-2.0
#include <linux/mutex.h>
#include <linux/sizes.h>
#include <linux/tracepoint.h>

#include "compat/tracepoints.h"
#include "control/active.h"
#include "control/orc_cache.h"
#include "naming/cgroup.h"
#include "probe/handler/spinwrap.h"
#include "probe/timeline.h"
#include "source/attach.h"
#include "source/kretprobe.h"
#include "source/spinwrap.h"
#include "source/stage.h"
#include "source/tracepoint.h"

#define RETEST_PERIOD (15 * HZ)

/* Guards everything below. Readers that only report a value do not take it. */
static DEFINE_MUTEX(attach_mutex);
static LIST_HEAD(attachments);
/* Counts the changes to that list, since a wait that was staged across one proves nothing. */
static unsigned int generation;
/* For each origin, the types whose staged wait it reported, and those whose wait it did not. */
static u32 verified[LM_ORIGINS], silent[LM_ORIGINS];
/* The types for which a wait is still to be staged. */
static u32 untested;
/* It is unbound, so it keeps off isolated CPUs. */
static struct workqueue_struct *queue;

u32 lm_attachment_unverified(const struct lm_attachment *attachment)
{
	enum lm_origin origin;
	u32 types = 0;

	for (origin = 0; origin < LM_ORIGINS; origin++)
		types |= READ_ONCE(attachment->state->types_by[origin]) &
			 ~(READ_ONCE(verified[origin]) | READ_ONCE(silent[origin]));
	return types & READ_ONCE(attachment->covered) & ~LM_ABSENT_TYPES;
}

bool lm_sources_are_being_tested(void)
{
	/* Pairs with judge(). */
	return smp_load_acquire(&untested);
}

/* Acts on the wait of @type that was just staged, unless it timed out. */
static void judge(enum lockmon_type type, bool staged)
{
	struct lm_attachment *attachment;
	enum lm_origin origin;
	u32 again = 0;

	list_for_each_entry(attachment, &attachments, node) {
		for (origin = 0; staged && origin < LM_ORIGINS; origin++) {
			if (!lm_probe_state_takes(attachment->state, type, origin))
				continue;
			if (test_bit(type, &lm_staged.seen[origin])) {
				WRITE_ONCE(verified[origin], verified[origin] | BIT(type));
				WRITE_ONCE(silent[origin], silent[origin] & ~BIT(type));
				/* A source that was silent may work again. */
				if (!(attachment->covered & BIT(type)))
					lm_attachment_replace(attachment, BIT(type), silent);
			} else {
				WRITE_ONCE(silent[origin], silent[origin] | BIT(type));
				lm_attachment_replace(attachment, BIT(type), silent);
				again |= lm_attachment_unverified(attachment) & BIT(type);
			}
			break;
		}
	}
	lm_active_update();
	/* A reader that sees the test over must also see its results. */
	smp_store_release(&untested, (untested & ~BIT(type)) | again);
}

/* Waiting for the mutex would put this worker in the reports. */
static void lock_unseen(void)
{
	while (!mutex_trylock(&attach_mutex))
		schedule_timeout_idle(1);
}

static void test_sources(struct work_struct *work)
{
	lock_unseen();
	while (untested) {
		enum lockmon_type type = __ffs(untested);
		unsigned int before = generation;
		bool staged;

		mutex_unlock(&attach_mutex);
		staged = lm_stage(type, queue);
		lock_unseen();
		if (generation == before)
			judge(type, staged);
	}
	mutex_unlock(&attach_mutex);
}

static DECLARE_WORK(tester, test_sources);

/* Kprobes can be turned off or bypassed at any time. Those on spinning locks are cheap to test. */
static void retest_kprobes(struct work_struct *work)
{
	struct lm_attachment *attachment;
	u32 types = 0;

	lock_unseen();
	list_for_each_entry(attachment, &attachments, node)
		types |= attachment->state->types_by[LM_BY_KPROBE] & LM_SPINNING_TYPES & ~LM_ABSENT_TYPES;
	WRITE_ONCE(untested, untested | types);
	if (types) {
		queue_work(queue, &tester);
		queue_delayed_work(queue, to_delayed_work(work), RETEST_PERIOD);
	}
	mutex_unlock(&attach_mutex);
}

static DECLARE_DEFERRABLE_WORK(retester, retest_kprobes);

/* Each try patches the kernel's code, so tries get rarer while another tool stays. */
static void mend_kprobes(struct work_struct *work)
{
	static unsigned long pause;

	if (!__is_defined(LM_HAVE_KPROBES))
		return;

	lock_unseen();
	pause = lm_spinwrap_mend(pause) ? 0 : clamp(2 * pause, 2UL * HZ, 3600UL * HZ);
	if (pause) {
		queue_delayed_work(queue, to_delayed_work(work), pause);
	} else {
		WRITE_ONCE(lm_spinwrap_alarm.is_raised, false);
		mod_delayed_work(queue, &retester, 0);
	}
	mutex_unlock(&attach_mutex);
}

static DECLARE_DELAYED_WORK(mender, mend_kprobes);

static void on_alarm(struct irq_work *alarm)
{
	queue_delayed_work(queue, &mender, 0);
}

/*
 * Many guests' spinlocks fire no tracepoint. Find that out at once, so that not even the
 * first capture begins with the wrong source.
 */
static int test_spinlocks(void)
{
	struct lm_source *source = lm_tracepoint_source(LM_TRACE_BEGIN);
	int err;

	if (!source || !lm_spinlocks_may_be_untraced())
		return 0;
	err = source->attach(source);
	if (err)
		return err;
	if (lm_stage(LOCKMON_TYPE_SPINLOCK, queue) &&
	    !test_bit(LOCKMON_TYPE_SPINLOCK, &lm_staged.seen[LM_BY_TRACEPOINT]))
		silent[LM_BY_TRACEPOINT] = LM_TYPE(SPINLOCK);
	source->detach(source);
	return 0;
}

/* This is not done at load, which must work even on a host whose other CPUs are stuck. */
static int prepare(void)
{
	int err;

	if (queue)
		return 0;
	if (__is_defined(LM_HAVE_KPROBES))
		init_irq_work(&lm_spinwrap_alarm.work, on_alarm);
	err = test_spinlocks() ?: lm_stage_init();
	if (err)
		return err;
	queue = alloc_workqueue("lockmon_test", WQ_UNBOUND, 0);
	if (!queue)
		lm_stage_exit();
	return queue ? 0 : -ENOMEM;
}

void lm_sources_exit(void)
{
	if (!queue)
		return;
	if (__is_defined(LM_HAVE_KPROBES))
		irq_work_sync(&lm_spinwrap_alarm.work);
	cancel_delayed_work_sync(&mender);
	cancel_delayed_work_sync(&retester);
	destroy_workqueue(queue);
	lm_stage_exit();
	tracepoint_synchronize_unregister();
}

u32 lm_sources_features(void)
{
	return (lm_origin_types(LM_BY_TRACEPOINT) ? LOCKMON_F_TRACEPOINTS : 0) |
	       (lm_origin_types(LM_BY_KPROBE) ? LOCKMON_F_KRETPROBES : 0);
}

/* Returns the types for which @origin has a source that is not known to be silent. */
static u32 working_types(enum lm_origin origin)
{
	return lm_origin_types(origin) & ~READ_ONCE(silent[origin]);
}

u32 lm_sources_types(void)
{
	return working_types(LM_BY_TRACEPOINT) | working_types(LM_BY_SCHEDULER) |
	       working_types(LM_BY_KPROBE) | LM_ABSENT_TYPES |
	       (lm_tracepoint_source(LM_TRACE_SWITCH) ? LOCKMON_SLEEP_TYPES : 0);
}

size_t lm_sources_size(const struct lm_probe_state *state, enum lockmon_probe mode)
{
	u32 by_others = (mode == LOCKMON_PROBE_KRETPROBE ? 0 : working_types(LM_BY_TRACEPOINT)) |
			(lm_prefers_kprobes(state, mode) ? 0 : working_types(LM_BY_SCHEDULER));
	/* The first is for the unwinder's cache. */
	size_t size = SZ_128K + SZ_32K + (IS_ENABLED(CONFIG_CGROUPS) ? lm_cgroups_size() : 0);

	if (state->dims & LM_PROFILE_DIMS)
		size += sizeof(struct lm_timelines);
	if (__is_defined(LM_HAVE_KPROBES) && mode != LOCKMON_PROBE_TRACEPOINT)
		size += lm_kretprobes_size(~by_others);
	return size;
}

static void release(struct lm_attachment *attachment)
{
	lm_attachment_release(attachment);
	generation++;
	if (list_empty(&attachments)) {
		WRITE_ONCE(untested, 0);
		tracepoint_synchronize_unregister();
	}
	lm_orc_cache_put();
}

static int attach_locked(struct lm_attachment *attachment, bool retest, const char **why)
{
	u32 wanted = attachment->state->filter->types & ~LM_ABSENT_TYPES;
	enum lm_origin origin;
	int err;

	if (attachment->mode == LOCKMON_PROBE_KRETPROBE && !lm_origin_types(LM_BY_KPROBE)) {
		*why = "this kernel has no kretprobes";
		return -EOPNOTSUPP;
	}
	/* Kprobes can be turned off and on at any time, so no verdict on them lasts. */
	for (origin = 0; origin < LM_ORIGINS; origin++) {
		if (retest || origin == LM_BY_KPROBE) {
			WRITE_ONCE(verified[origin], 0);
			WRITE_ONCE(silent[origin], 0);
		}
	}
	err = prepare() ?: lm_orc_cache_get();
	if (err)
		return err;
	if (list_empty(&attachments))
		lm_active_reset();
	err = lm_attachment_fill(attachment, silent);
	if (!err && wanted && !(wanted & attachment->covered)) {
		*why = "no probe can be attached for those lock types on this kernel";
		err = -EOPNOTSUPP;
	}
	if (err) {
		release(attachment);
		return err;
	}
	list_add(&attachment->node, &attachments);
	generation++;
	lm_active_add(attachment->state);
	list_for_each_entry(attachment, &attachments, node)
		WRITE_ONCE(untested, untested | lm_attachment_unverified(attachment));
	return 0;
}

int lm_attach(struct lm_attachment *attachment, bool retest, const char **why)
{
	int err;

	mutex_lock(&attach_mutex);
	err = attach_locked(attachment, retest, why);
	mutex_unlock(&attach_mutex);
	if (lm_sources_are_being_tested())
		queue_work(queue, &tester);
	if (!err)
		queue_delayed_work(queue, &retester, RETEST_PERIOD);
	return err;
}

void lm_detach(struct lm_attachment *attachment)
{
	mutex_lock(&attach_mutex);
	list_del(&attachment->node);
	lm_active_remove(attachment->state);
	release(attachment);
	mutex_unlock(&attach_mutex);
}
