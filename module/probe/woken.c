// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/signal.h>

#include "compat/sched.h"
#include "probe/naming/function.h"
#include "probe/wait.h"
#include "probe/woken.h"

/* A checksum of the stack would cost too much for a shorter sleep. */
#define MIN_CHECKED_SLEEP_NS	(100 * NSEC_PER_USEC)
/* A task that ran for longer than this did more than test a condition. */
#define MAX_RETRY_NS		NSEC_PER_MSEC
/* How many registers __schedule() saves just below its return address, on x86-64. */
#define SAVED_REGISTERS		6

static unsigned long place_on_stack(const struct task_struct *task, const struct lm_waiter *waiter)
{
	return (unsigned long)task_stack_page(task) + waiter->asleep.offset;
}

/*
 * A task whose whole stack is as it was has made no progress. Any loop that has, such as one
 * that reads the next page, keeps some counter or pointer there. The scheduler's own variables
 * are left out. Returns 0 if they cannot be found.
 *
 * So is the list_head at *@links. A wake-up takes the task off its wait queue, and it may then
 * join at another place. If *@links is NULL, it is set to the first list that is empty.
 */
static unsigned long checksum(const struct task_struct *task, const struct lm_waiter *waiter,
			      unsigned long sp, const unsigned long **links)
{
	const unsigned long *word = (const unsigned long *)sp;
	const unsigned long *end = (const unsigned long *)(task_stack_page(task) + THREAD_SIZE);
	const struct lm_frame *frames = waiter->key.frames;
	unsigned int caller = lm_is_in_schedule(frames[0].value) ? 1 : 2;
	unsigned long sum = 1;

	if (waiter->key.depth <= caller || !lm_is_in_schedule(frames[caller - 1].value))
		return 0;
	for (word += SAVED_REGISTERS; READ_ONCE_NOCHECK(*word) != frames[caller].value; word++)
		if (word + 1 >= end)
			return 0;
	for (word -= SAVED_REGISTERS; word < end; word++) {
		unsigned long value = READ_ONCE_NOCHECK(*word);

		if (!*links && value == (unsigned long)word)
			*links = word;
		if (word == *links)
			word++;
		else
			sum = sum * 31 + value;
	}
	return sum;
}

static void set_aside(struct lm_probe_state *state, struct lm_waiter *waiter,
		      const struct task_struct *task, unsigned long evidence, u64 now)
{
	struct lm_probe_cpu *cpu = raw_cpu_ptr(state->cpu);

	lm_account_woken(state, cpu, cpu);
	cpu->woken.task = task;
	cpu->woken.evidence = evidence;
	cpu->woken.ran = task->se.sum_exec_runtime;
	cpu->woken.sleeps = task->nvcsw;
	WRITE_ONCE(waiter->task, LM_WAITER_ENDED);
	/* Pairs with lm_waiter_copy(). */
	smp_store_release(&waiter->ended, now);
}

/* From here on a reader may take the wait and count it, so nothing more may be written to it. */
static void publish(struct lm_probe_state *state, struct lm_waiter *waiter)
{
	/* Pairs with lm_account_woken(). */
	smp_store_release(&raw_cpu_ptr(state->cpu)->woken.waiter, waiter);
}

/* Whether a task that has been woken without its lock will stop waiting. */
static bool gives_up(const struct lm_waiter *waiter, const struct task_struct *task)
{
	const struct lm_key *key = &waiter->key;

	return signal_pending_state(waiter->asleep.state, (struct task_struct *)task) ||
	       (key->type == LOCKMON_TYPE_SEMAPHORE &&
		(lm_is_in(&lm_functions.down_timeout, key->frames[0].value) ||
		 (key->depth > 1 && lm_is_in(&lm_functions.down_timeout, key->frames[1].value))));
}

static noinline void end_in_queue(struct lm_probe_state *state, struct lm_waiter *waiter,
				  const struct task_struct *task)
{
	struct lm_queued place = { place_on_stack(task, waiter), waiter->lock };
	enum lm_wake_outcome outcome = LM_WAKE_MAY_GET_LOCK;
	enum lockmon_type type = waiter->key.type;
	bool may_fail = gives_up(waiter, task);

	/* A safe read of the lock is slow, so leave it out where the answer would change nothing. */
	if (may_fail || state->holders || type != LOCKMON_TYPE_MUTEX || !lm_queue_leads_mutex(place))
		outcome = lm_queue_outcome(task, place, type);
	if (outcome != LM_WAKE_GETS_LOCK && may_fail)
		waiter->flags |= LM_WAITER_FAILED;
	set_aside(state, waiter, task, outcome == LM_WAKE_FINDS_IT_HELD, lm_event_time());
	if (state->holders && (outcome == LM_WAKE_GETS_LOCK || waiter->flags & LM_WAITER_FAILED) &&
	    lm_holders_end_matters(waiter))
		lm_holders_end(state->holders, waiter, task);
	publish(state, waiter);
}

static noinline void end_long_sleep(struct lm_probe_state *state, struct lm_waiter *waiter,
				    const struct task_struct *task, u64 now)
{
	const unsigned long *links = NULL;

	set_aside(state, waiter, task, checksum(task, waiter, place_on_stack(task, waiter), &links), now);
	raw_cpu_ptr(state->cpu)->woken.links = links;
	publish(state, waiter);
}

void lm_woken_end(struct lm_probe_state *state, struct lm_waiter *waiter,
		  const struct task_struct *task)
{
	u64 now;

	if (waiter->flags & LM_WAITER_QUEUED) {
		end_in_queue(state, waiter, task);
		return;
	}
	now = lm_event_time();
	if ((s64)(now - waiter->began) >= MIN_CHECKED_SLEEP_NS)
		end_long_sleep(state, waiter, task, now);
	else if (lm_wait_end(state, waiter, now))
		lm_wait_count_if_full(state, raw_cpu_ptr(state->cpu));
}

static bool is_same_wait(const struct lm_woken *woken, const struct lm_waiter *waiter,
			 struct lm_queued place, unsigned long sp)
{
	/* The task may have been preempted since it woke, so the time that has passed says little. */
	bool is_soon = current->se.sum_exec_runtime - woken->ran < MAX_RETRY_NS;
	const unsigned long *links = woken->links;

	if (current->nvcsw != woken->sleeps + 1 || waiter->flags & LM_WAITER_FAILED)
		return false;
	if (!(waiter->flags & LM_WAITER_QUEUED))
		return sp == place_on_stack(current, waiter) && is_soon &&
		       woken->evidence && woken->evidence == checksum(current, waiter, sp, &links);
	if (place.entry != place_on_stack(current, waiter) ||
	    (place.lock && place.lock != waiter->lock))
		return false;
	return (woken->evidence && is_soon) ||
	       (waiter->key.type == LOCKMON_TYPE_MUTEX && lm_queue_is_retry(waiter->lock));
}

bool lm_woken_resume(struct lm_probe_state *state, struct lm_queued place, unsigned long sp)
{
	struct lm_probe_cpu *cpu = raw_cpu_ptr(state->cpu);
	struct lm_waiter *waiter = READ_ONCE(cpu->woken.waiter);
	u64 now = lm_event_time();

	/* If a reader takes the wait meanwhile, its slot may be reused as it is compared. */
	if (!waiter || !is_same_wait(&cpu->woken, waiter, place, sp) ||
	    cmpxchg(&cpu->woken.waiter, waiter, NULL) != waiter)
		return false;
	/* Leave out the time that it ran. If it was spinning, that has been sampled. */
	WRITE_ONCE(waiter->began, waiter->began + (now - waiter->ended));
	waiter->asleep.switches = lm_task_switches(current);
	WRITE_ONCE(waiter->task, (unsigned long)current);
	/* Pairs with lm_waiter_in_progress(). */
	smp_store_release(&waiter->ended, 0);
	lm_wait_note_open(state, waiter, now);
	lm_watchdog_mark(&state->watchdog, lm_waiter_index(&state->waiters, waiter));
	return true;
}
