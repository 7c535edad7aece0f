// SPDX-License-Identifier: GPL-2.0
/*
 * The orders "sleep" and "idle": sleeps that no lock's tracepoint reports. A work item
 * starts its clock only when it has seen the writer asleep, so every round is exactly
 * one sleep.
 */
#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/pagemap.h>
#include <linux/string.h>
#include <linux/workqueue.h>
#include <net/sock.h>

#include "lockfix.h"

enum cause {
	ON_COMPLETION,
	ON_KILLABLE,
	ON_INTERRUPTIBLE,
	ON_IO,
	ON_FOLIO,
	ON_SOCKET,
	ON_WORK,
	ON_READERS,
	ON_TIMER,
	CAUSES
};

static const char *const cause_names[CAUSES] = {
	"completion", "killable", "interruptible", "io", "folio", "socket", "work", "readers",
	"timer",
};

struct sleep {
	const struct order *order;
	enum cause cause;
	struct page *page;
	struct socket *socket;
	/* For one round: */
	u64 length;
	struct attempt attempt;
	struct work_struct waker;
	struct completion ready, woken;
};

/* A percpu-rwsem's writer may first sleep for a grace period. */
static bool is_asleep(const struct sleep *sleep)
{
	const struct attempt *a = &sleep->attempt;

	if (sleep->cause == ON_READERS && !rcu_access_pointer(a->lock.pcpu->writer.task))
		return false;
	return attempt_is_asleep(a);
}

static void wake_later(struct work_struct *work)
{
	struct sleep *sleep = container_of(work, struct sleep, waker);
	struct attempt *a = &sleep->attempt;
	unsigned int nudge;

	if (sleep->cause == ON_FOLIO)
		lock_page(sleep->page);
	else if (sleep->cause == ON_SOCKET)
		lock_sock(sleep->socket->sk);
	else if (sleep->cause == ON_READERS)
		percpu_down_read(a->lock.pcpu);
	complete(&sleep->ready);
	while (!is_asleep(sleep))
		nap();
	a->seen = fixture_clock();
	sleep_for(sleep->length);
	for (nudge = 0; nudge < sleep->order->nudges; nudge++) {
		a->sleeps = READ_ONCE(a->task->nvcsw);
		if (sleep->cause == ON_SOCKET)
			wake_up(&sleep->socket->sk->sk_lock.wq);
		else
			wake_up_process(a->task);
		while (!is_asleep(sleep))
			nap();
		sleep_for(sleep->length);
	}
	a->released = fixture_clock();
	if (sleep->cause == ON_FOLIO)
		unlock_page(sleep->page);
	else if (sleep->cause == ON_SOCKET)
		release_sock(sleep->socket->sk);
	else if (sleep->cause == ON_READERS)
		percpu_up_read(a->lock.pcpu);
	else
		complete(&sleep->woken);
}

/* This is the caller that a profiler should report. */
static noinline void fixture_sleeps(struct sleep *sleep)
{
	struct attempt *a = &sleep->attempt;

	attempt_announce(a);
	if (sleep->cause == ON_COMPLETION)
		wait_for_completion(&sleep->woken);
	else if (sleep->cause == ON_KILLABLE)
		a->error = wait_for_completion_killable(&sleep->woken);
	else if (sleep->cause == ON_INTERRUPTIBLE)
		a->error = wait_for_completion_interruptible(&sleep->woken);
	else if (sleep->cause == ON_IO)
		wait_for_completion_io(&sleep->woken);
	else if (sleep->cause == ON_FOLIO)
		lock_page(sleep->page);
	else if (sleep->cause == ON_SOCKET)
		lock_sock(sleep->socket->sk);
	else if (sleep->cause == ON_WORK)
		flush_work(&sleep->waker);
	else if (sleep->cause == ON_READERS)
		percpu_down_write(a->lock.pcpu);
	else
		msleep(sleep->order->us / USEC_PER_MSEC);
	a->got = fixture_clock();
}

static noinline void sleep_once(struct sleep *sleep)
{
	sleep->attempt = (struct attempt){ .lock = sleep->order->target };
	init_completion(&sleep->ready);
	init_completion(&sleep->woken);
	if (sleep->cause != ON_TIMER) {
		queue_work(system_long_wq, &sleep->waker);
		wait_for_completion(&sleep->ready);
	}
	fixture_sleeps(sleep);
	if (sleep->cause == ON_FOLIO)
		unlock_page(sleep->page);
	else if (sleep->cause == ON_SOCKET)
		release_sock(sleep->socket->sk);
	else if (sleep->cause == ON_READERS)
		percpu_up_write(sleep->attempt.lock.pcpu);
	flush_work(&sleep->waker);
	tally_attempt(KIND_SLEEP, &sleep->attempt);
}

int order_sleep(struct order *order)
{
	int cause = match_string(cause_names, CAUSES, order->on), err;
	struct sleep sleep = { .order = order, .cause = cause };
	struct bounds bounds = {};
	unsigned int round;

	if (cause < 0 || (cause == ON_READERS && order->target.kind != KIND_PCPU_WRITE))
		return -EINVAL;
	err = sock_create_kern(&init_net, AF_UNIX, SOCK_DGRAM, 0, &sleep.socket);
	if (err)
		return err;
	sleep.page = alloc_page(GFP_KERNEL);
	INIT_WORK_ONSTACK(&sleep.waker, wake_later);
	for (round = 0; sleep.page && needs_round(order, round, &bounds, &sleep.length); round++) {
		sleep_once(&sleep);
		bounds_add(&bounds, &sleep.attempt);
	}
	destroy_work_on_stack(&sleep.waker);
	sock_release(sleep.socket);
	if (!sleep.page)
		return -ENOMEM;
	__free_page(sleep.page);
	return 0;
}

static int idle_thread(void *data)
{
	struct attempt *a = data;

	attempt_announce(a);
	a->error = down_interruptible(a->lock.semaphore);
	return linger();
}

/* A kernel thread waits for work on a semaphore, as some drivers' threads do. */
int order_idle(struct order *order)
{
	struct attempt attempt = { .lock = order->target };
	struct task_struct *thread;

	if (order->target.kind != KIND_SEMAPHORE)
		return -EINVAL;
	lock_hold(&attempt.lock);
	thread = kthread_run(idle_thread, &attempt, "lockfix-idle");
	while (!IS_ERR(thread) && !attempt_sleeps(&attempt))
		nap();
	sleep_for((u64)order->us * NSEC_PER_USEC);
	lock_drop(&attempt.lock);
	if (IS_ERR(thread))
		return PTR_ERR(thread);
	kthread_stop(thread);
	lock_drop(&attempt.lock);
	return 0;
}
