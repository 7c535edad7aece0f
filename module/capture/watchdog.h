/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds a capture's stalls. A worker checks the slots that probes have marked (probe/watchdog.h),
 * adds the long waits to the log, and has their holders looked for. It runs only while there are
 * waits, and rests if it has taken more than a twentieth of a CPU.
 *
 * Process context, except that the irq_works run in interrupts. The capture owns it. Nothing
 * here waits for another CPU or for a new thread, so it goes on working on a host that is stuck.
 */
#ifndef LM_CAPTURE_WATCHDOG_H
#define LM_CAPTURE_WATCHDOG_H

#include <linux/workqueue.h>

#include "capture/quiet_mutex.h"
#include "capture/stall_log.h"

/**
 * struct lm_watchdog_worker - a log of stalls, and the worker that fills it
 * @state: whose waits it checks; the capture owns it
 * @blocked_threshold: that for a blocked wait. @state has the one for a lock.
 * @request: queued by a probe
 * @reminder: the same
 * @mutex: guards the fields below it, and everything in @log
 * @log: what readers see
 * @work: the worker
 * @stopping: tells the worker to do nothing more
 * @now: when the latest check began
 * @due: when that check found that the next is needed, or U64_MAX
 * @paid_until: when the worker's running time will have been made up for
 * @copy: room for a slot
 * @watched: the marks of the slots that were in use at the latest check
 */
struct lm_watchdog_worker {
	struct lm_probe_state *state;
	u64 blocked_threshold;
	struct irq_work request;
	struct irq_work reminder;
	struct lm_quiet_mutex mutex;
	struct lm_stall_log *log;
	struct delayed_work work;
	bool stopping;
	u64 now;
	u64 due;
	u64 paid_until;
	struct lm_waiter *copy;
	DECLARE_BITMAP(watched, LM_WATCHDOG_MARKS);
};

/* @on_news is called, in process context, when a stall has begun or ended or a capture stops. */
void lm_watchdog_module_init(void (*on_news)(void));
void lm_watchdog_module_exit(void);

/*
 * @worker is zeroed, and @state is initialised but not attached. A @threshold of 0 chooses the
 * defaults. The caller serialises all calls.
 */
int lm_watchdog_init(struct lm_watchdog_worker *worker, struct lm_probe_state *state, u64 threshold);
/* Call this once no probe uses the state, even if lm_watchdog_init() failed or was never called. */
void lm_watchdog_free(struct lm_watchdog_worker *worker);

/* Hold the mutex. Brings the log's times and counts up to the present. */
void lm_watchdog_update(struct lm_watchdog_worker *worker);

#endif /* LM_CAPTURE_WATCHDOG_H */
