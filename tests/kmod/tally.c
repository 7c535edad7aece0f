// SPDX-License-Identifier: GPL-2.0
/* What the fixture has made since it was loaded or reset. Any context may add. */
#include <linux/atomic.h>
#include <linux/sched/signal.h>

#include "lockfix.h"

/* With "tight", the bounds on the total end up this close, in percent. */
#define TIGHT_PERCENT 3
#define LONGEST_ROUND_NS (2 * NSEC_PER_SEC)

static struct tally {
	atomic64_t count, failed, least, most;
} tallies[ALL_KINDS];

/* Lower bounds on the two parts of the mutex waits. */
static atomic64_t mutex_spin, mutex_sleep;

/* The latest wait. Meaningful only while one order runs at a time. */
static struct attempt last;

void tally_untimed(enum kind kind)
{
	atomic64_inc(&tallies[kind].count);
}

void tally_attempt(enum kind kind, const struct attempt *a)
{
	struct tally *tally = &tallies[kind];

	tally_untimed(kind);
	if (a->error)
		atomic64_inc(&tally->failed);
	if (a->seen && a->released)
		atomic64_add(a->released - a->seen, &tally->least);
	atomic64_add(a->got - a->asked, &tally->most);
	last = *a;
}

void tally_mutex_parts(u64 spin_ns, u64 sleep_ns)
{
	atomic64_add(spin_ns, &mutex_spin);
	atomic64_add(sleep_ns, &mutex_sleep);
}

int order_reset(struct order *order)
{
	memset(tallies, 0, sizeof(tallies));
	atomic64_set(&mutex_spin, 0);
	atomic64_set(&mutex_sleep, 0);
	return 0;
}

void tally_show(struct seq_file *out)
{
	enum kind kind;

	for (kind = 0; kind < ALL_KINDS; kind++) {
		struct tally *t = &tallies[kind];

		seq_printf(out, "\"%s\":{\"count\":%lld,\"failed\":%lld,\"least\":%lld,\"most\":%lld},",
			   kind_names[kind], atomic64_read(&t->count), atomic64_read(&t->failed),
			   atomic64_read(&t->least), atomic64_read(&t->most));
	}
	seq_printf(out, "\"mutex_spin\":%lld,\"mutex_sleep\":%lld,",
		   atomic64_read(&mutex_spin), atomic64_read(&mutex_sleep));
	seq_printf(out, "\"last\":{\"address\":\"%lx\",\"offset\":\"0x%lx\",\"asked\":%llu,\"seen\":%llu},",
		   (unsigned long)last.lock.address, last.lock.offset, last.asked, last.seen);
}

void bounds_add(struct bounds *bounds, const struct attempt *attempt)
{
	bounds->least += attempt->released - attempt->seen;
	bounds->most += attempt->got - attempt->asked;
}

/* Whether @order should make wait number @round. If so, sets its *@length. */
bool needs_round(const struct order *order, unsigned int round, const struct bounds *bounds,
		 u64 *length)
{
	u64 doubt = bounds->most - bounds->least;

	if (fatal_signal_pending(current))
		return false;
	*length = (u64)order->us * NSEC_PER_USEC;
	if (round < order->count)
		return true;
	/* Outweigh the doubt so far, and as much again for this round. */
	*length = min_t(u64, doubt * 150 / TIGHT_PERCENT, LONGEST_ROUND_NS);
	return order->tight && doubt * 100 > bounds->least * TIGHT_PERCENT;
}
