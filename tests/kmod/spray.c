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

/* One for each context that can interrupt another, so that they are always free. */
static DEFINE_PER_CPU(unsigned int, depth);
static arch_spinlock_t lockfix_spray[NR_CPUS][4];
static bool attached;
static atomic_t spraying;
static atomic_long_t remaining;

/* Takes only the argument that all probes share. */
static noinline void fixture_sprays(void *unused)
{
	arch_spinlock_t *lock;

	if (atomic_long_read(&remaining) <= 0 || atomic_long_dec_return(&remaining) < 0)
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

/* Control-flow integrity wants each probe to have its tracepoint's own prototype. */
#define TYPED_PROBE(name, ...)				\
static void spray_##name(void *data, __VA_ARGS__)	\
{							\
	fixture_sprays(data);				\
}

TYPED_PROBE(kfree, unsigned long site, const void *object)
TYPED_PROBE(page_alloc, struct page *page, unsigned int order, gfp_t flags, int type)
TYPED_PROBE(page_free, struct page *page, unsigned int order)
TYPED_PROBE(waking, struct task_struct *task)
TYPED_PROBE(hrtimer, struct hrtimer *timer)
TYPED_PROBE(softirq, unsigned int vector)
TYPED_PROBE(work, struct work_struct *work)

static const struct {
	const char *name;
	void *probe;
} sites[] = {
	{ "kfree", spray_kfree },
	{ "mm_page_alloc", spray_page_alloc },
	{ "mm_page_free", spray_page_free },
	{ "sched_waking", spray_waking },
	{ "hrtimer_expire_exit", spray_hrtimer },
	{ "softirq_entry", spray_softirq },
	{ "workqueue_execute_start", spray_work },
#if !defined(CONFIG_CFI) && !defined(CONFIG_CFI_CLANG)
	/* These prototypes differ between kernels. */
	{ "kmalloc", fixture_sprays },
	{ "kmem_cache_alloc", fixture_sprays },
	{ "kmem_cache_free", fixture_sprays },
	{ "sched_switch", fixture_sprays },
	{ "signal_generate", fixture_sprays },
#endif
};

static void switch_site(struct tracepoint *site, void *on)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(sites); i++) {
		if (strcmp(sites[i].name, site->name))
			continue;
		if (*(bool *)on)
			tracepoint_probe_register(site, sites[i].probe, NULL);
		else
			tracepoint_probe_unregister(site, sites[i].probe, NULL);
	}
}

static void switch_sites(bool on)
{
	for_each_kernel_tracepoint(switch_site, &on);
}

/*
 * Returns after "count" waits, or when killed. Others must keep the kernel busy.
 * The probes stay on, so that a test can have the sites patched before it is.
 */
int order_spray(struct order *order)
{
	if (atomic_xchg(&spraying, 1))
		return -EBUSY;
	if (!attached)
		switch_sites(true);
	attached = true;
	atomic_long_set(&remaining, order->count);
	while (atomic_long_read(&remaining) > 0 && !fatal_signal_pending(current))
		sleep_for(10 * NSEC_PER_MSEC);
	atomic_long_set(&remaining, 0);
	tracepoint_synchronize_unregister();
	synchronize_rcu();
	atomic_set(&spraying, 0);
	return 0;
}

void spray_exit(void)
{
	if (attached)
		switch_sites(false);
	tracepoint_synchronize_unregister();
}
