// SPDX-License-Identifier: GPL-2.0
/*
 * The order "wait": the writer waits for a lock that a thread holds. The holder
 * starts its clock only when it has seen the waiter in the slow path, so every
 * round is exactly one wait.
 */
#include <linux/completion.h>
#include <linux/cpumask.h>
#include <linux/kthread.h>
#include <linux/sched/signal.h>

#include "lockfix.h"

struct duel {
	const struct order *order;
	struct lock blocker;
	struct lock outer;	/* with "inner" */
	int interrupt;		/* a kind, or negative */
	bool over;
	struct completion start, held;
	/* For one round: */
	struct attempt attempt;
	u64 hold_ns;
	atomic_t arrived;
	bool spin_held;
	unsigned int waiter_cpu;
};

static bool is_queued_spinlock(enum kind kind)
{
	return kind <= KIND_SPINLOCK_T && kind_spins(kind);
}

static bool spinner_has_come(struct duel *duel)
{
	const struct lock *lock = &duel->blocker;

	if (attempt_is_queued(&duel->attempt))
		return true;
	if (!is_queued_spinlock(lock->kind))
		return false;
	if (duel->order->first && spin_has_first_waiter(&lock->raw->raw_lock))
		return true;
	return spin_tests_and_sets(duel->waiter_cpu);
}

static void block_spinner(struct duel *duel)
{
	const struct lock *lock = &duel->blocker;
	const raw_spinlock_t *in_hand = lock->raw;
	bool faked = false;

	/* A real holder keeps its lock's address, so as to unlock it. */
	barrier_data(&in_hand);
	spin_meet(&duel->arrived, lock->irqs_off);
	lock_hold(lock);
	if (is_queued_spinlock(lock->kind) && !duel->order->first)
		faked = spin_fake_first_waiter(&lock->raw->raw_lock);
	/* Pairs with wait_once(). */
	smp_store_release(&duel->spin_held, true);
	while (!spinner_has_come(duel))
		cpu_relax();
	duel->attempt.seen = fixture_clock();
	if (duel->interrupt >= 0)
		interrupt_and_block(duel->interrupt, duel->waiter_cpu, duel->hold_ns);
	spin_for(duel->hold_ns);
	if (faked)
		spin_drop_first_waiter(&lock->raw->raw_lock);
	duel->attempt.released = fixture_clock();
	lock_drop(lock);
	spin_part(lock->irqs_off);
	barrier_data(&in_hand);
}

/*
 * Stays on the CPU, so that the waiter spins. It may give that up at any time;
 * the result is how long it is known to have spun.
 */
static noinline u64 let_waiter_spin(struct duel *duel)
{
	struct attempt *a = &duel->attempt;
	u64 spun = 0, now;

	while (!attempt_spins_on_owner(a) && !attempt_sleeps(a))
		cond_resched();
	a->seen = fixture_clock();
	do {
		cpu_relax();
		now = fixture_clock();
		if (attempt_spins_on_owner(a) && !attempt_sleeps(a))
			spun = now - a->seen;
	} while (now - a->seen < duel->order->spin_us * NSEC_PER_USEC);
	return spun;
}

static void move_to_another_cpu(struct task_struct *task, unsigned int from)
{
	set_cpus_allowed_ptr(task, cpumask_of(cpumask_any_but(cpu_online_mask, from)));
}

static noinline void fixture_keeps_lock(struct duel *duel, u64 spun)
{
	bool may_sleep = kind_holder_may_sleep(duel->blocker.kind);
	struct attempt *a = &duel->attempt;
	u64 queued;

	if (duel->hold_ns || !duel->order->spin_us) {
		while (!attempt_is_queued(a))
			may_sleep ? nap() : cpu_relax();
	}
	queued = fixture_clock();
	a->seen = a->seen ?: queued;
	if (duel->order->migrate)
		move_to_another_cpu(a->task, task_cpu(a->task));
	may_sleep && !duel->order->busy ? sleep_for(duel->hold_ns) : spin_for(duel->hold_ns);
	a->released = fixture_clock();
	if (a->lock.kind == KIND_MUTEX)
		tally_mutex_parts(spun, duel->hold_ns ? a->released - queued : 0);
	lock_drop(&duel->blocker);
	barrier();	/* no tail call */
}

static void block_sleeper(struct duel *duel)
{
	lock_hold(&duel->blocker);
	complete(&duel->held);
	fixture_keeps_lock(duel, duel->order->spin_us ? let_waiter_spin(duel) : 0);
}

static int holder_thread(void *data)
{
	struct duel *duel = data;

	for (;;) {
		wait_for_completion(&duel->start);
		if (duel->over)
			return linger();
		if (kind_spins(duel->blocker.kind))
			block_spinner(duel);
		else
			block_sleeper(duel);
	}
}

static void wait_once(struct duel *duel, unsigned int round)
{
	const struct order *order = duel->order;
	const struct lock *lock = &order->target;
	bool spins = kind_spins(lock->kind);

	duel->attempt = (struct attempt){ .lock = *lock };
	if (order->inner) {
		duel->attempt.outer = &duel->outer;
		inner_prepare(&duel->outer);
	}
	duel->spin_held = false;
	atomic_set(&duel->arrived, 0);
	complete(&duel->start);
	if (spins) {
		spin_meet(&duel->arrived, lock->irqs_off);
		WRITE_ONCE(duel->waiter_cpu, smp_processor_id());
		/* Pairs with block_spinner(). */
		while (!smp_load_acquire(&duel->spin_held))
			cpu_relax();
	} else {
		wait_for_completion(&duel->held);
	}
	ask_by_path(&duel->attempt, (order->from + round) % order->paths, order->paths);
	if (order->inner)
		inner_finish(&duel->outer);
	else
		lock_drop(lock);
	if (spins)
		spin_part(lock->irqs_off);
	tally_attempt(lock->kind, &duel->attempt);
}

static void wait_all_rounds(struct duel *duel)
{
	struct bounds bounds = {};
	unsigned int round;

	for (round = 0; needs_round(duel->order, round, &bounds, &duel->hold_ns); round++) {
		wait_once(duel, round);
		bounds_add(&bounds, &duel->attempt);
	}
}

int order_wait(struct order *order)
{
	struct duel duel = { .order = order, .outer = order->target, .interrupt = -1 };
	struct task_struct *holder;
	bool needs_own_cpu;
	enum kind kind;

	if (order->inner && inner_find(&order->target, &duel.outer))
		return -EINVAL;
	duel.blocker = lock_to_block(order);
	kind = order->target.kind;
	needs_own_cpu = !kind_holder_may_sleep(kind) || order->spin_us || order->busy;
	if (needs_own_cpu && num_online_cpus() < 2)
		return -ENXIO;
	if (order->spin_us && kind != KIND_MUTEX && kind != KIND_RWSEM_WRITE)
		return -EINVAL;
	if (order->interrupt) {
		duel.interrupt = interrupt_kind(order->interrupt);
		if (duel.interrupt < 0 || !kind_spins(kind) || order->target.irqs_off)
			return -EINVAL;
	}
	init_completion(&duel.start);
	init_completion(&duel.held);
	holder = kthread_create(holder_thread, &duel, "%s", order->holder);
	if (IS_ERR(holder))
		return PTR_ERR(holder);
	/* Sharing a CPU spares a sleeper the wait for an idle one to wake. */
	if (needs_own_cpu)
		move_to_another_cpu(holder, raw_smp_processor_id());
	else
		set_cpus_allowed_ptr(holder, cpumask_of(raw_smp_processor_id()));
	wake_up_process(holder);

	wait_all_rounds(&duel);

	duel.over = true;
	complete(&duel.start);
	return kthread_stop(holder);
}
