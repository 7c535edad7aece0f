// SPDX-License-Identifier: GPL-2.0
/*
 * The order "spray": waits on whatever stacks the kernel happens to have.
 *
 * At each of some busy tracepoints, this enters the spinlock slow path for a
 * lock that is free. So system calls, page faults, interrupts and the scheduler
 * all produce waits, far faster than real contention would.
 */
#include <linux/percpu.h>
#include <linux/sched/signal.h>
#include <linux/string.h>
#include <linux/tracepoint.h>

#include "lockfix.h"

static const char *const sites[] = {
	"kmalloc", "kfree", "kmem_cache_alloc", "kmem_cache_free", "mm_page_alloc",
	"mm_page_free", "sched_waking", "sched_switch", "hrtimer_expire_entry",
	"softirq_entry", "signal_generate", "workqueue_execute_start",
};

/* One for each context that can interrupt another, so that they are always free. */
static DEFINE_PER_CPU(unsigned int, depth);
static arch_spinlock_t lockfix_spray[NR_CPUS][4];
static atomic_t spraying;
static atomic_long_t remaining;

/* Takes only the argument that all probes share. */
static noinline void fixture_sprays(void *unused)
{
	arch_spinlock_t *lock;

	if (atomic_long_dec_return(&remaining) < 0)
		return;
	preempt_disable_notrace();
	lock = &lockfix_spray[smp_processor_id()][this_cpu_inc_return(depth) - 1];
	/* As if the fast path had found a queue. */
	queued_spin_lock_slowpath(lock, _Q_TAIL_MASK);
	arch_spin_unlock(lock);
	this_cpu_dec(depth);
	tally_untimed(KIND_SPRAY);
	preempt_enable_notrace();
}

static void switch_site(struct tracepoint *site, void *on)
{
	if (match_string(sites, ARRAY_SIZE(sites), site->name) < 0)
		return;
	if (*(bool *)on)
		tracepoint_probe_register(site, fixture_sprays, NULL);
	else
		tracepoint_probe_unregister(site, fixture_sprays, NULL);
}

static void switch_sites(bool on)
{
	for_each_kernel_tracepoint(switch_site, &on);
}

/* Returns after "count" waits, or when killed. Others must keep the kernel busy. */
int order_spray(struct order *order)
{
	if (atomic_xchg(&spraying, 1))
		return -EBUSY;
	atomic_long_set(&remaining, order->count);
	switch_sites(true);
	while (atomic_long_read(&remaining) > 0 && !fatal_signal_pending(current))
		sleep_for(10 * NSEC_PER_MSEC);
	switch_sites(false);
	tracepoint_synchronize_unregister();
	synchronize_rcu();
	atomic_set(&spraying, 0);
	return 0;
}
