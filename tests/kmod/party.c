// SPDX-License-Identifier: GPL-2.0
/*
 * Waits that last until the test ends them. Each "hold" and "take" is a party,
 * which stays in its write() while it holds or waits. Any party can be killed.
 */
#include <linux/list.h>
#include <linux/sched/signal.h>
#include <linux/wait.h>

#include "lockfix.h"

enum cue { CUE_NONE, CUE_PROCEED, CUE_RELEASE };

struct party {
	struct list_head node;
	struct attempt attempt;
	bool waiting;		/* in @attempt */
	enum cue cue;		/* what it is parked for, holding a lock */
};

static LIST_HEAD(parties);
static DEFINE_SPINLOCK(parties_lock);	/* the list, and its members' state */
static DECLARE_WAIT_QUEUE_HEAD(cues);

static void join(struct party *party)
{
	spin_lock(&parties_lock);
	list_add_tail(&party->node, &parties);
	spin_unlock(&parties_lock);
}

static void leave(struct party *party)
{
	spin_lock(&parties_lock);
	list_del(&party->node);
	spin_unlock(&parties_lock);
}

static void set_waiting(struct party *party, bool waiting)
{
	spin_lock(&parties_lock);
	party->waiting = waiting;
	spin_unlock(&parties_lock);
}

/* Takes and drops @lock. */
static int pass_through(struct party *party, const struct lock *lock)
{
	struct attempt *a = &party->attempt;

	*a = (struct attempt){ .lock = *lock, .killable = true };
	set_waiting(party, true);
	lock_ask(a);
	set_waiting(party, false);
	if (!a->error)
		lock_drop(lock);
	tally_attempt(lock->kind, a);
	return a->error ? -EINTR : 0;
}

static noinline int park(struct party *party, enum cue cue)
{
	spin_lock(&parties_lock);
	party->cue = cue;
	spin_unlock(&parties_lock);
	return wait_event_killable(cues, READ_ONCE(party->cue) == CUE_NONE) ? -EINTR : 0;
}

static noinline int fixture_parks_holding(struct party *party, const struct lock *lock,
					  const struct lock *second)
{
	int err = park(party, second ? CUE_PROCEED : CUE_RELEASE);

	if (second && !err) {
		/* Tests deadlock on purpose. */
		lockdep_off();
		err = pass_through(party, second);
		lockdep_on();
	}
	lock_drop(lock);
	return err;
}

int order_hold(struct order *order)
{
	struct lock first = lock_to_block(order), second;
	struct party party = {};
	int err;

	if (!kind_holder_may_sleep(order->target.kind))
		return -EINVAL;
	if (order->then && target_find(order->then, KIND_MUTEX, &second))
		return -ENOENT;
	join(&party);
	lock_hold(&first);
	err = fixture_parks_holding(&party, &first, order->then ? &second : NULL);
	leave(&party);
	return err;
}

int order_take(struct order *order)
{
	struct party party = {};
	int err;

	if (!kind_holder_may_sleep(order->target.kind))
		return -EINVAL;
	join(&party);
	err = pass_through(&party, &order->target);
	leave(&party);
	return err;
}

static unsigned int count_settled(void)
{
	unsigned int settled = 0;
	struct party *party;

	spin_lock(&parties_lock);
	list_for_each_entry(party, &parties, node) {
		bool blocked = party->waiting && attempt_sleeps(&party->attempt);

		if (blocked && !party->attempt.seen)
			party->attempt.seen = fixture_clock();
		settled += blocked || party->cue != CUE_NONE;
	}
	spin_unlock(&parties_lock);
	return settled;
}

/* "await": returns when that many parties are parked, or asleep on a lock. */
int order_await(struct order *order)
{
	while (count_settled() < order->count) {
		if (signal_pending(current))
			return -EINTR;
		sleep_for(NSEC_PER_MSEC);
	}
	return 0;
}

/* "nudge": wakes each waiter for nothing. "await" then waits for it to sleep again. */
int order_nudge(struct order *order)
{
	struct party *party;

	spin_lock(&parties_lock);
	list_for_each_entry(party, &parties, node) {
		if (!party->waiting || !attempt_sleeps(&party->attempt))
			continue;
		party->attempt.sleeps = READ_ONCE(party->attempt.task->nvcsw);
		wake_up_process(party->attempt.task);
	}
	spin_unlock(&parties_lock);
	return 0;
}

static int give_cue(enum cue cue)
{
	u64 now = fixture_clock();
	struct party *party;

	spin_lock(&parties_lock);
	list_for_each_entry(party, &parties, node) {
		if (party->waiting && party->attempt.seen)
			party->attempt.released = now;
		if (party->cue == cue)
			WRITE_ONCE(party->cue, CUE_NONE);
	}
	spin_unlock(&parties_lock);
	wake_up_all(&cues);
	return 0;
}

int order_proceed(struct order *order)
{
	return give_cue(CUE_PROCEED);
}

int order_release(struct order *order)
{
	return give_cue(CUE_RELEASE);
}

void parties_show(struct seq_file *out)
{
	const char *comma = "";
	struct party *party;

	seq_puts(out, "\"waiters\":[");
	spin_lock(&parties_lock);
	list_for_each_entry(party, &parties, node) {
		if (!party->waiting || !party->attempt.seen)
			continue;
		seq_printf(out, "%s{\"asked\":%llu,\"seen\":%llu}", comma,
			   party->attempt.asked, party->attempt.seen);
		comma = ",";
	}
	spin_unlock(&parties_lock);
	seq_puts(out, "],");
}
