// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/mm.h>

#include "capture/stall_blame.h"
#include "capture/stall_print.h"
#include "capture/watchdog.h"
#include "control/waiter.h"
#include "probe/account.h"
#include "probe/clock.h"
#include "scan/scan.h"
#include "util/memory.h"

#define SHORTEST_PAUSE_NS	(10 * NSEC_PER_MSEC)
/* Nothing tells the worker that a stall has ended, so it looks this often. */
#define LONGEST_PAUSE_NS	NSEC_PER_SEC
/* Each nanosecond of work is made up for with this many, and this much may be owed. */
#define PRICE			20
#define CREDIT_NS		(5 * NSEC_PER_SEC)
/* Sampled spinning is taken to go on for this long after its last sample. */
#define SAMPLE_LASTS_NS		(3 * TICK_NSEC)

static struct workqueue_struct *queue;
static void (*announce)(void);

void lm_watchdog_module_init(void (*on_news)(void))
{
	announce = on_news;
}

void lm_watchdog_module_exit(void)
{
	if (queue)
		destroy_workqueue(queue);
}

static void due_by(struct lm_watchdog_worker *worker, u64 time)
{
	worker->due = min(worker->due, time);
}

/* Returns the sampled spinning with which the task began to wait before it slept, or NULL. */
static const struct lm_waiter *spin_before(const struct lm_probe_state *state,
					   const struct lm_waiter *waiter)
{
	const struct lm_waiter *spin = per_cpu_ptr(state->cpu, waiter->cpu)->long_spin;

	return waiter->lock && !(waiter->flags & LM_WAITER_SAMPLED) &&
	       READ_ONCE(spin->flags) & LM_WAITER_SAMPLED && READ_ONCE(spin->lock) == waiter->lock &&
	       READ_ONCE(spin->actor.id) == waiter->actor.id &&
	       waiter->began - READ_ONCE(spin->ended) < SAMPLE_LASTS_NS ? spin : NULL;
}

/* Sets the first and last moment of the wait in worker->copy. */
static struct lm_long_wait measure(const struct lm_watchdog_worker *worker)
{
	const struct lm_waiter *waiter = worker->copy, *spin = spin_before(worker->state, waiter);
	u64 lasts = waiter->flags & LM_WAITER_SAMPLED ? SAMPLE_LASTS_NS : 0;
	u64 spun_from = spin ? READ_ONCE(spin->began) : 0;
	struct lm_long_wait wait = {
		.waiter = waiter,
		.began = spun_from ? min(spun_from, waiter->began) : waiter->began,
		.is_open = !waiter->ended || waiter->ended + lasts > worker->now,
		.is_counted = !spin || !lm_watchdog_is_long(&worker->state->watchdog, spin),
	};

	wait.until = max(wait.is_open ? worker->now : waiter->ended, waiter->began);
	return wait;
}

/* Returns how long a wait of @type must be to make a stall, or 0 if it makes none. */
static u64 threshold_for(const struct lm_watchdog_worker *worker, enum lockmon_type type)
{
	if (!lm_types_have(worker->state->filter->types & ~LOCKMON_VOLUNTARY_TYPES, type))
		return 0;
	return max(worker->state->filter->min_wait,
		   lm_types_have(LOCKMON_BLOCKED_TYPES, type) ? worker->blocked_threshold :
								worker->state->watchdog.threshold);
}

static void check_wait(struct lm_watchdog_worker *worker, const struct lm_waiter *slot)
{
	u64 threshold = worker->state->watchdog.threshold, last = worker->state->watchdog.checked;
	const struct lm_waiter *waiter = worker->copy;
	enum lockmon_type type = waiter->key.type;
	struct lm_long_wait wait = measure(worker);

	if (waiter->flags & LM_WAITER_HOLDER_ONLY || wait.until <= last)
		return;
	if (wait.until - wait.began >= threshold) {
		type = lm_resolve_type(&worker->log->resolver, &waiter->key);
		threshold = threshold_for(worker, type);
	}
	if (!threshold)
		return;
	if (wait.until - wait.began < threshold) {
		if (wait.is_open)
			due_by(worker, wait.began + threshold);
		return;
	}
	if (wait.is_open)
		due_by(worker, worker->now + min_t(u64, (wait.until - wait.began) / 2,
						   LONGEST_PAUSE_NS));
	wait.is_blocked = lm_types_have(LOCKMON_BLOCKED_TYPES, type);
	/* Waits of one type whose lock has no known address are taken to be for the same one. */
	wait.identity = wait.is_blocked ? (unsigned long)slot :
			waiter->lock ? waiter->lock | lm_type_spins(type) : type + 1;
	wait.is_new = wait.began + threshold > last;
	wait.own_time = wait.until - (wait.is_counted ? wait.began : waiter->began);
	wait.new_time = wait.is_new ? wait.own_time : min(wait.own_time, wait.until - last);
	lm_stall_log_add(worker->log, &wait, worker->now);
}

/* Returns whether @slot holds a wait. */
static bool check_slot(struct lm_watchdog_worker *worker, const struct lm_waiter *slot)
{
	if (!lm_waiter_copy(worker->copy, slot, worker->state->waiters.stride))
		return false;
	check_wait(worker, slot);
	return true;
}

/* Returns whether the slots with this @mark must be checked next time too. */
static bool check_mark(struct lm_watchdog_worker *worker, unsigned long mark)
{
	struct lm_probe_state *state = worker->state;
	const struct lm_probe_cpu *cpu;
	struct lm_waiter *slot;
	bool busy = false;
	unsigned int i;

	if (mark >= LM_WAITER_SLOTS) {
		cpu = per_cpu_ptr(state->cpu, mark - LM_WAITER_SLOTS);
		for (i = 0; i < LM_MAX_SPINS; i++)
			busy |= check_slot(worker, cpu->spins[i]);
		/* A wait that has just been moved to the long spin's slot was seen above. */
		if (!busy || READ_ONCE(cpu->long_spin->flags) & LM_WAITER_SAMPLED ||
		    READ_ONCE(cpu->long_spin->began) != worker->copy->began)
			check_slot(worker, cpu->long_spin);
		return busy || READ_ONCE(cpu->long_spin->ended) + SAMPLE_LASTS_NS > worker->now;
	}
	slot = lm_waiter_at(&state->waiters, mark);
	check_slot(worker, slot);
	/* Pairs with lm_watchdog_keep(). */
	if (smp_load_acquire(&slot->task) != LM_WAITER_KEPT || slot->began != worker->copy->began ||
	    !worker->copy->ended || slot->ended > worker->now)
		return READ_ONCE(slot->task);
	lm_waiter_release(&state->waiters, slot);
	atomic_dec(&state->watchdog.kept);
	return false;
}

static void check(struct lm_watchdog_worker *worker)
{
	struct lm_watchdog *watchdog = &worker->state->watchdog;
	unsigned long i, used, marks, bit;

	worker->now = max(lm_now(), worker->now + 1);
	worker->due = U64_MAX;
	for (i = 0; i < BITS_TO_LONGS(LM_WAITER_SLOTS + nr_cpu_ids); i++) {
		used = READ_ONCE(watchdog->used[i]) ? xchg(&watchdog->used[i], 0) : 0;
		marks = used | worker->watched[i];
		if (!marks)
			continue;
		/* A probe may have seen its mark just before it was cleared, so look once more. */
		if (used)
			due_by(worker, worker->now + watchdog->threshold);
		worker->watched[i] = used;
		for (; marks; marks &= marks - 1) {
			bit = __ffs(marks);
			if (check_mark(worker, i * BITS_PER_LONG + bit))
				worker->watched[i] |= BIT(bit);
		}
		cond_resched();
	}
	WRITE_ONCE(watchdog->checked, worker->now);
	worker->log->begun += atomic_xchg(&watchdog->missed, 0);
	lm_stall_log_finish(worker->log, worker->now);
	lm_stall_blame_suspects(worker->log, worker->now);
}

static void announce_news(struct lm_stall_log *log)
{
	if (log->has_news)
		announce();
	log->has_news = false;
}

static void check_and_blame(struct lm_watchdog_worker *worker)
{
	struct lm_scan *scan;

	check(worker);
	if (lm_stall_blame_due(worker->log) <= worker->now + SHORTEST_PAUSE_NS) {
		scan = lm_stall_blame_scan(worker->log);
		check(worker);
		lm_stall_blame(worker->log, scan, worker->now);
		lm_scan_free(scan);
	}
	due_by(worker, lm_stall_blame_due(worker->log));
}

static unsigned long pause_for(u64 ns)
{
	return nsecs_to_jiffies(max_t(u64, ns, SHORTEST_PAUSE_NS)) + 1;
}

static void plan_next(struct lm_watchdog_worker *worker, u64 start)
{
	struct lm_watchdog *watchdog = &worker->state->watchdog;
	u64 now = lm_now(), due = worker->due;

	/* The worker may have been held up rather than busy, so it never rests for long. */
	worker->paid_until = min_t(u64, max(worker->paid_until, start) + PRICE * (now - start),
				   now + CREDIT_NS + LONGEST_PAUSE_NS);
	if (worker->paid_until > now + CREDIT_NS)
		due = worker->paid_until - CREDIT_NS;
	if (due != U64_MAX)
		WRITE_ONCE(watchdog->overdue,
			   min(READ_ONCE(watchdog->overdue), max(due, now) + LM_WATCHDOG_GRACE_NS));
	if (due <= now + watchdog->threshold || due != worker->due) {
		WRITE_ONCE(watchdog->armed, true);
		mod_delayed_work(queue, &worker->work, pause_for(due - min(due, now)));
	} else if (due != U64_MAX) {
		/* This does nothing if a probe has already asked for an earlier run. */
		queue_delayed_work(queue, &worker->work, pause_for(due - now));
	}
}

static void work(struct work_struct *work)
{
	struct lm_watchdog_worker *worker = container_of(work, typeof(*worker), work.work);
	/* Reclaiming memory must not lead to a file system or a disk that is stuck. */
	unsigned int allowed = memalloc_noio_save();
	u64 start;

	lm_quiet_mutex_lock(&worker->mutex);
	if (!worker->stopping) {
		start = lm_now();
		WRITE_ONCE(worker->state->watchdog.overdue, U64_MAX);
		/* Pairs with lm_watchdog_arm(). */
		smp_store_mb(worker->state->watchdog.armed, false);
		check_and_blame(worker);
		announce_news(worker->log);
		lm_stalls_print(worker->log);
		plan_next(worker, start);
	}
	lm_quiet_mutex_unlock(&worker->mutex);
	memalloc_noio_restore(allowed);
}

void lm_watchdog_update(struct lm_watchdog_worker *worker)
{
	/* The worker needs the mutex, so do not wait for a disk with it held. */
	unsigned int allowed = memalloc_noio_save();

	lockdep_assert_held(&worker->mutex);
	/* A reader may be the first to see a stall, and must not report it with no holder. */
	check_and_blame(worker);
	announce_news(worker->log);
	memalloc_noio_restore(allowed);
}

static void on_request(struct irq_work *request)
{
	struct lm_watchdog_worker *worker = container_of(request, typeof(*worker), request);

	mod_delayed_work(queue, &worker->work, pause_for(worker->state->watchdog.threshold));
}

static void on_reminder(struct irq_work *reminder)
{
	mod_delayed_work(queue, &container_of(reminder, struct lm_watchdog_worker, reminder)->work, 0);
}

int lm_watchdog_init(struct lm_watchdog_worker *worker, struct lm_probe_state *state, u64 threshold)
{
	/* WQ_MEM_RECLAIM gives it a thread of its own, for when no kworker can be created. */
	queue = queue ?: alloc_workqueue("lockmon_stalls", WQ_UNBOUND | WQ_HIGHPRI | WQ_MEM_RECLAIM, 0);
	worker->copy = kmalloc(state->waiters.stride, LM_GFP);
	worker->log = queue && worker->copy ? lm_stall_log_alloc(state) : NULL;
	if (!worker->log)
		return -ENOMEM;
	worker->state = state;
	worker->blocked_threshold = threshold ?: LOCKMON_BLOCKED_STALL_NS;
	lm_quiet_mutex_init(&worker->mutex);
	init_irq_work(&worker->request, on_request);
	init_irq_work(&worker->reminder, on_reminder);
	INIT_DELAYED_WORK(&worker->work, work);
	state->watchdog.threshold = threshold ?: LOCKMON_LOCK_STALL_NS;
	state->watchdog.request = &worker->request;
	state->watchdog.reminder = &worker->reminder;
	state->watchdog.overdue = U64_MAX;
	return 0;
}

void lm_watchdog_free(struct lm_watchdog_worker *worker)
{
	if (worker->log) {
		lm_quiet_mutex_lock(&worker->mutex);
		worker->stopping = true;
		lm_quiet_mutex_unlock(&worker->mutex);
		irq_work_sync(&worker->request);
		irq_work_sync(&worker->reminder);
		cancel_delayed_work_sync(&worker->work);
		announce();
	}
	lm_stall_log_free(worker->log);
	kfree(worker->copy);
}
