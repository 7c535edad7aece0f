/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The probes' side of the watchdog, which finds stalls; capture/watchdog.h has the rest.
 *
 * A wait that makes no stall pays for two tests. As it begins, its slot is marked as used, so
 * that the watchdog need look only at those slots, and need not run at all on an idle host.
 * After it has ended, a long wait keeps its slot until the watchdog has seen it.
 *
 * A CPU needs its slots for spinning waits again at once. So it has one more, for its last long
 * spin. Spinning that is only sampled is followed there too.
 *
 * Probe context, inside lm_probe_enter(). The probe state owns it, and it needs no lock.
 */
#ifndef LM_PROBE_WATCHDOG_H
#define LM_PROBE_WATCHDOG_H

#include <linux/irq_work.h>

#include "probe/waiter.h"

/* There is a mark for each slot in struct lm_waiters, and then one for each CPU. */
#define LM_WATCHDOG_MARKS	(LM_WAITER_SLOTS + NR_CPUS)
#define LM_WATCHDOG_MAX_KEPT	(LM_WAITER_SLOTS / 4)
#define LM_WATCHDOG_GRACE_NS	NSEC_PER_SEC

/**
 * struct lm_watchdog - what probes share with the watchdog's worker
 * @threshold: no shorter wait can make a stall
 * @checked: the worker has seen every wait up to this time
 * @request: a probe queues this to have the worker run within @threshold; it belongs to the worker
 * @armed: the worker will do so anyway
 * @overdue: it should have run by this time. Its timer, or @request, may be on a CPU that is stuck.
 * @reminder: so a tick on any CPU then queues this, to have it run at once
 * @kept: how many slots are LM_WAITER_KEPT
 * @missed: counts the long waits that there was no room to keep
 * @used: the marks, which the worker clears
 */
struct lm_watchdog {
	u64 threshold;
	u64 checked;
	struct irq_work *request;
	int armed;
	u64 overdue;
	struct irq_work *reminder;
	atomic_t kept;
	atomic_t missed;
	DECLARE_BITMAP(used, LM_WATCHDOG_MARKS) ____cacheline_aligned;
};

void lm_watchdog_arm(struct lm_watchdog *watchdog, unsigned long mark);

static __always_inline void lm_watchdog_mark(struct lm_watchdog *watchdog, unsigned long mark)
{
	if (unlikely(!test_bit(mark, watchdog->used)))
		lm_watchdog_arm(watchdog, mark);
}

static __always_inline void lm_watchdog_mark_cpu(struct lm_watchdog *watchdog)
{
	lm_watchdog_mark(watchdog, LM_WAITER_SLOTS + raw_smp_processor_id());
}

static inline void lm_watchdog_tick(struct lm_watchdog *watchdog, u64 now)
{
	if (likely(now < READ_ONCE(watchdog->overdue)) || !cpu_online(raw_smp_processor_id()))
		return;
	WRITE_ONCE(watchdog->overdue, now + LM_WATCHDOG_GRACE_NS);
	irq_work_queue(watchdog->reminder);
}

static __always_inline bool lm_watchdog_is_long(const struct lm_watchdog *watchdog,
						const struct lm_waiter *waiter)
{
	return (s64)(waiter->ended - waiter->began) >= (s64)watchdog->threshold;
}

/* For a long wait that has been counted. Returns true if the worker will release its slot. */
bool lm_watchdog_keep(struct lm_watchdog *watchdog, struct lm_waiter *waiter,
		      struct lm_waiter *long_spin);
/* Notes a sample of spinning. If it @continues, the last tick found the same task spinning. */
void lm_watchdog_sample(struct lm_watchdog *watchdog, const struct lm_waiter *sample,
			struct lm_waiter *long_spin, bool continues, u64 now);

#endif /* LM_PROBE_WATCHDOG_H */
