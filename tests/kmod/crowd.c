// SPDX-License-Identifier: GPL-2.0
/* The order "crowd": many threads wait for one lock, and are let go at once. */
#include <linux/kthread.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "lockfix.h"

#define MAX_AWAKE 8

struct member {
	struct task_struct *thread;
	struct attempt attempt;
};

static int member_thread(void *data)
{
	struct attempt *attempt = data;

	lock_ask(attempt);
	lock_drop(&attempt->lock);
	return linger();
}

int order_crowd(struct order *order)
{
	struct lock blocker = lock_to_block(order);
	struct member *crowd, *end, *m;
	u64 released;
	int err = 0;

	if (!kind_holder_may_sleep(blocker.kind))
		return -EINVAL;
	crowd = kvcalloc(order->count, sizeof(*crowd), GFP_KERNEL);
	if (!crowd)
		return -ENOMEM;

	for (end = crowd; end < crowd + order->count; end++) {
		end->attempt.lock = order->target;
		/* Or a long queue would look like hung tasks. */
		end->attempt.killable = true;
		end->thread = kthread_create(member_thread, &end->attempt, "lockfix-crowd");
		err = PTR_ERR_OR_ZERO(end->thread);
		if (err)
			break;
		set_cpus_allowed_ptr(end->thread, current->nr_cpus_allowed == 1 ?
				     cpumask_of(raw_smp_processor_id()) : cpu_possible_mask);
	}
	lock_hold(&blocker);
	for (m = crowd; m < end; m++) {
		wake_up_process(m->thread);
		cond_resched();
		/* An emulated CPU can stall as its task goes to sleep. Do not let all the rest pass it. */
		while (m >= crowd + MAX_AWAKE && !attempt_sleeps(&m[-MAX_AWAKE].attempt))
			nap();
	}
	for (m = crowd; m < end; m++) {
		while (!attempt_sleeps(&m->attempt))
			nap();
		m->attempt.seen = fixture_clock();
	}
	sleep_for((u64)order->us * NSEC_PER_USEC);
	released = fixture_clock();
	lock_drop(&blocker);

	for (m = crowd; m < end; m++) {
		kthread_stop(m->thread);
		m->attempt.released = released;
		tally_attempt(order->target.kind, &m->attempt);
	}
	kvfree(crowd);
	return err;
}
