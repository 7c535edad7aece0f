// SPDX-License-Identifier: GPL-2.0
/* Orders that need no holder, and so can be repeated very quickly. */
#include <linux/sched/signal.h>
#include <linux/vmalloc.h>

#include "lockfix.h"

#define TABLE_LOCKS 17000
#define NEVER_FREE 0

static struct semaphore lockfix_closed = __SEMAPHORE_INITIALIZER(lockfix_closed, NEVER_FREE);
static struct semaphore lockfix_table[TABLE_LOCKS];

static void close_all(struct semaphore *table)
{
	unsigned int i;

	for (i = 0; i < TABLE_LOCKS; i++)
		sema_init(&table[i], NEVER_FREE);
}

/* "miss": waits that time out after "us", for a semaphore that is never free. */
int order_miss(struct order *order)
{
	struct semaphore *table = lockfix_table;
	unsigned int i;

	if (order->locks > TABLE_LOCKS)
		return -ERANGE;
	if (order->allocated) {
		table = vmalloc(sizeof(lockfix_table));
		if (!table)
			return -ENOMEM;
		close_all(table);
	}
	for (i = 0; i < order->count && !fatal_signal_pending(current); i++) {
		struct attempt attempt = {
			.lock = { .kind = KIND_SEMAPHORE, .semaphore = &lockfix_closed },
			.impatient = true,
			.patience = usecs_to_jiffies(order->us),
		};

		if (order->locks)
			attempt.lock.semaphore = &table[(order->from + i) % order->locks];
		ask_by_path(&attempt, (order->from + i) % order->paths, order->paths);
		tally_attempt(KIND_SEMAPHORE, &attempt);
		cond_resched();
	}
	if (order->allocated)
		vfree(table);
	return 0;
}

/* "free": takes a lock and keeps it for a time. If nobody else has it, that is no wait. */
int order_free(struct order *order)
{
	unsigned int i;

	for (i = 0; i < order->count; i++) {
		struct attempt attempt = { .lock = order->target };

		lock_ask(&attempt);
		sleep_for((u64)order->us * NSEC_PER_USEC);
		lock_drop(&attempt.lock);
	}
	return 0;
}

void __init miss_init(void)
{
	close_all(lockfix_table);
}
