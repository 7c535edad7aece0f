// SPDX-License-Identifier: GPL-2.0
/*
 * The order "convoy": threads that keep one lock for 10, 30 and 60 ms queue up
 * behind each other, so that most waits span a hand-over. Each turn is logged.
 */
#include <linux/completion.h>
#include <linux/kthread.h>

#include "lockfix.h"

#define MAX_TURNS 96

static const unsigned int hold_ms[] = { 10, 30, 60 };

struct rider {
	const struct order *order;
	unsigned int ms;
	struct task_struct *thread;
	struct completion done;
};

/* The contended lock guards the log. There is one convoy at a time. */
static struct turn {
	unsigned int ms;
	u64 asked, got, dropped;
} turns[MAX_TURNS];
static unsigned int turns_taken;
static atomic_t riding;

/* What a slow path leaves unset in its frame must not mislead a search for the task's entry. */
static noinline void litter_stack(void)
{
	struct task_struct *words[96];
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(words); i++)
		WRITE_ONCE(words[i], current);
}

/* Returns how many turns have been taken, with this one. */
static unsigned int take_turn(const struct rider *rider)
{
	struct attempt attempt = { .lock = rider->order->target };
	unsigned int taken;

	litter_stack();
	lock_ask(&attempt);
	taken = turns_taken + 1;
	WRITE_ONCE(turns_taken, taken);
	sleep_for(rider->ms * NSEC_PER_MSEC);
	turns[taken - 1] = (struct turn){
		.ms = rider->ms,
		.asked = attempt.asked,
		.got = attempt.got,
		.dropped = fixture_clock(),
	};
	lock_drop(&attempt.lock);
	return taken;
}

static int rider_thread(void *data)
{
	struct rider *rider = data;
	unsigned int round, taken;

	for (round = 0; round < rider->order->count; round++) {
		taken = take_turn(rider);
		/* Go to the back of the queue, instead of snatching the lock again. */
		while (READ_ONCE(turns_taken) == taken && atomic_read(&riding) > 1)
			nap();
	}
	atomic_dec(&riding);
	complete(&rider->done);
	return linger();
}

int order_convoy(struct order *order)
{
	struct rider riders[ARRAY_SIZE(hold_ms)], *rider;
	enum kind kind = order->target.kind;
	unsigned int started;
	int err = 0;

	if (kind != KIND_MUTEX && kind != KIND_RWSEM_WRITE && kind != KIND_RT_MUTEX)
		return -EINVAL;
	if (order->count > MAX_TURNS / ARRAY_SIZE(riders))
		return -ERANGE;
	if (atomic_cmpxchg(&riding, 0, ARRAY_SIZE(riders)))
		return -EBUSY;
	turns_taken = 0;
	for (started = 0; started < ARRAY_SIZE(riders); started++) {
		rider = &riders[started];
		rider->order = order;
		rider->ms = hold_ms[started];
		init_completion(&rider->done);
		rider->thread = kthread_run(rider_thread, rider, "hold%u", rider->ms);
		err = PTR_ERR_OR_ZERO(rider->thread);
		if (err)
			break;
	}
	atomic_sub(ARRAY_SIZE(riders) - started, &riding);
	for (rider = riders; rider < riders + started; rider++) {
		wait_for_completion(&rider->done);
		kthread_stop(rider->thread);
	}
	return err;
}

void convoy_show(struct seq_file *out)
{
	const struct turn *t;

	seq_puts(out, "\"turns\":[");
	for (t = turns; t < turns + READ_ONCE(turns_taken); t++)
		seq_printf(out, "%s{\"task\":\"hold%u\",\"asked\":%llu,\"got\":%llu,\"dropped\":%llu}",
			   t == turns ? "" : ",", t->ms, t->asked, t->got, t->dropped);
	seq_puts(out, "],");
}
