// SPDX-License-Identifier: GPL-2.0
/* Holder shares: a wait's time is split among those who held the lock meanwhile. */
#include "../unit/unit.h"
#include "control/holder.h"
#include "probe/owner.h"
#include "probe/stack.h"

#define TASKS	64
#define LOCKS	2000
/* Task 0 stands for an unknown holder, whose id is also 0. */
#define NOBODY	0

DEFINE_PER_CPU(unsigned int, lm_trap_depth);

static struct task_struct tasks[TASKS];
/* A lock's address is 64 times its index here, plus 64. */
static unsigned long owners[LOCKS];
static struct lm_holders *holders;
static struct lm_share shares[LM_MAX_SHARES];
static unsigned int nr_shares;

static unsigned long *owner_of(unsigned long lock)
{
	return &owners[lock / 64 - 1];
}

/* These three replace the code that reads real locks and stacks. */

unsigned long lm_owner_read(unsigned long lock, enum lockmon_type type)
{
	return *owner_of(lock);
}

bool lm_owner_describe(struct lockmon_actor *actor, unsigned long owner, unsigned long lock,
		       enum lockmon_type type, struct pid_namespace *ns)
{
	*actor = (struct lockmon_actor){};
	if (owner == LM_OWNER_READERS) {
		actor->kind = LOCKMON_ACTOR_READERS;
	} else if (owner != LM_OWNER_UNKNOWN) {
		actor->kind = LOCKMON_ACTOR_TASK;
		actor->id = ((struct task_struct *)owner)->pid;
	}
	return true;
}

unsigned int lm_stack_save_slowly(struct lm_frame *frames, unsigned int depth,
				  struct lm_stack_start start, unsigned long *scratch)
{
	frames[0].value = start.bp;
	return 1;
}

static int set_up(void **state)
{
	for (unsigned int task = 0; task < TASKS; task++)
		tasks[task].pid = task;
	memset(owners, 0, sizeof(owners));
	holders = lm_holders_alloc(true, &init_pid_ns);
	return 0;
}

static int tear_down(void **state)
{
	vfree(holders);
	return 0;
}

#define LOCK 64UL

/* @task takes a lock without waiting, which no probe sees. */
static void take(unsigned long lock, unsigned int task)
{
	*owner_of(lock) = task == NOBODY ? LM_OWNER_UNKNOWN : (unsigned long)&tasks[task];
}

static struct lm_waiter begin_on(unsigned long lock, enum lockmon_type type, u64 now)
{
	struct lm_waiter waiter = { .lock = lock, .began = now, .key.type = type };

	lm_holders_join(holders, &waiter, now);
	return waiter;
}

static struct lm_waiter begin(u64 now)
{
	return begin_on(LOCK, LOCKMON_TYPE_MUTEX, now);
}

/* Fills in @shares, which must always add up to the wait and its spinning. */
static void split(const struct lm_waiter *waiter, u64 until)
{
	u64 time = 0, spin = 0;

	nr_shares = lm_holders_split(holders, waiter, until, waiter->spun, shares);
	assert_in_range(nr_shares, 1, LM_MAX_SHARES);
	for (unsigned int i = 0; i < nr_shares; i++) {
		assert_true(shares[i].spin <= shares[i].time);
		assert_true(shares[i].hold <= shares[i].time);
		assert_true(shares[i].time <= until - waiter->began);
		time += shares[i].time;
		spin += shares[i].spin;
	}
	assert_int_equal(time, until - waiter->began);
	assert_int_equal(spin, waiter->spun);
}

/* The wait ends and is split. Unless it is marked as failed, @task now has the lock. */
static void end(struct lm_waiter *waiter, unsigned int task, u64 now)
{
	current = &tasks[task];
	waiter->ended = now;
	if (!(waiter->flags & LM_WAITER_FAILED))
		take(waiter->lock, task);
	lm_holders_acquire(holders, waiter, current);
	split(waiter, now);
	lm_holders_leave(holders, waiter);
}

/* @task lets go, with a stack whose one frame is @where. */
static void release(unsigned long lock, unsigned int task, u64 now, unsigned long where)
{
	current = &tasks[task];
	clock_ns = now;
	lm_holders_release(holders, lock, (struct lm_stack_start){ .bp = where }, NULL);
	take(lock, NOBODY);
}

/* @task waits for no time, so that the probes see it get the lock at @now. */
static void hand_over(unsigned int task, u64 now)
{
	struct lm_waiter waiter = begin(now);

	end(&waiter, task, now);
}

static struct lm_share share_of(unsigned int task)
{
	struct lm_share sum = {};

	for (unsigned int i = 0; i < nr_shares; i++) {
		if (shares[i].holder.id != task)
			continue;
		sum.time += shares[i].time;
		sum.spin += shares[i].spin;
		sum.hold += shares[i].hold;
	}
	return sum;
}

static void each_holder_gets_the_time_that_it_held_the_lock(void **state)
{
	struct lm_waiter first, second, last;

	take(LOCK, 1);
	first = begin(100);
	second = begin(105);
	last = begin(107);
	end(&first, 2, 110);
	assert_int_equal(share_of(1).time, 10);
	end(&second, 3, 140);
	assert_int_equal(share_of(1).time, 5);
	assert_int_equal(share_of(2).time, 30);
	assert_int_equal(share_of(2).hold, 30);

	last.spun = 13;
	end(&last, 4, 200);
	assert_int_equal(nr_shares, 3);
	assert_int_equal(share_of(1).time, 3);
	assert_int_equal(share_of(2).time, 30);
	assert_int_equal(share_of(3).time, 60);
	/* A waiter spins before it sleeps. */
	assert_int_equal(share_of(1).spin, 3);
	assert_int_equal(share_of(2).spin, 10);
	/* Only the next holder reports a hold, so that it is counted once. */
	assert_int_equal(share_of(2).hold, 0);
	assert_int_equal(share_of(3).hold, 60);
}

static void a_hold_that_began_unseen_has_no_length(void **state)
{
	struct lm_waiter waiter;

	take(LOCK, 1);
	waiter = begin(100);
	take(LOCK, 2);
	lm_holders_observe(holders, &waiter, 130);
	end(&waiter, 3, 200);
	assert_int_equal(share_of(1).time, 30);
	assert_int_equal(share_of(2).time, 70);
	assert_int_equal(share_of(2).hold, 0);
}

static void a_release_names_the_holder_before_it(void **state)
{
	struct lm_waiter waiter = begin_on(LOCK, LOCKMON_TYPE_SPINLOCK, 100);

	release(LOCK, 1, 160, 0xabc);
	end(&waiter, 2, 170);
	assert_int_equal(nr_shares, 1);
	assert_int_equal(share_of(1).time, 70);
	assert_int_equal(shares[0].depth, 1);
	assert_int_equal(shares[0].frames[0].value, 0xabc);
}

static void a_holder_gets_one_share_per_release_stack(void **state)
{
	struct lm_waiter waiter = begin(100);

	release(LOCK, 1, 110, 0xa);
	release(LOCK, 1, 150, 0xb);
	end(&waiter, 2, 151);
	assert_int_equal(nr_shares, 2);
	assert_int_equal(shares[0].frames[0].value, 0xb);
	assert_int_equal(shares[0].time, 41);
	assert_int_equal(shares[1].frames[0].value, 0xa);
	assert_int_equal(shares[1].time, 10);
}

static void a_waiter_that_gives_up_is_no_holder(void **state)
{
	struct lm_waiter patient, quitter;

	take(LOCK, 1);
	patient = begin(100);
	quitter = begin(110);
	quitter.flags = LM_WAITER_FAILED;
	end(&quitter, 2, 120);
	end(&patient, 3, 200);
	assert_int_equal(share_of(1).time, 100);
}

static void readers_count_as_one_holder(void **state)
{
	struct lm_waiter writer, readers[2];

	take(LOCK, 1);
	writer = begin_on(LOCK, LOCKMON_TYPE_RWSEM_WRITE, 100);
	readers[0] = begin_on(LOCK, LOCKMON_TYPE_RWSEM_READ, 101);
	readers[1] = begin_on(LOCK, LOCKMON_TYPE_RWSEM_READ, 102);
	end(&readers[0], 2, 120);
	end(&readers[1], 3, 125);
	end(&writer, 4, 200);
	assert_int_equal(nr_shares, 2);
	assert_int_equal(shares[0].holder.kind, LOCKMON_ACTOR_READERS);
	assert_int_equal(shares[0].time, 80);
	assert_int_equal(shares[0].hold, 0);
}

static void a_semaphore_has_no_holder(void **state)
{
	struct lm_waiter first = begin_on(LOCK, LOCKMON_TYPE_SEMAPHORE, 100);
	struct lm_waiter second = begin_on(LOCK, LOCKMON_TYPE_SEMAPHORE, 100);

	end(&first, 1, 150);
	end(&second, 2, 200);
	assert_int_equal(share_of(NOBODY).time, 100);
}

static void an_earlier_spell_of_contention_is_forgotten(void **state)
{
	struct lm_waiter waiter;

	hand_over(1, 50);
	take(LOCK, NOBODY);
	waiter = begin(100);
	end(&waiter, 2, 200);
	assert_int_equal(share_of(NOBODY).time, 100);
}

static void time_that_the_ring_has_overwritten_goes_to_nobody(void **state)
{
	struct lm_waiter waiter;

	take(LOCK, 1);
	waiter = begin(1000);
	for (unsigned int i = 1; i < 200; i++)
		hand_over(1 + i % 2, 1000 + i);
	split(&waiter, 1200);
	/* The ring has 128 entries. */
	assert_int_equal(share_of(1).time, 64);
	assert_int_equal(share_of(2).time, 64);
	assert_int_equal(share_of(NOBODY).time, 72);
}

static void holders_beyond_the_last_share_go_to_nobody(void **state)
{
	struct lm_waiter waiter;

	take(LOCK, 1);
	waiter = begin(10);
	for (unsigned int task = 2; task <= 40; task++)
		hand_over(task, 10 * task);
	split(&waiter, 410);
	assert_int_equal(nr_shares, LM_MAX_SHARES);
	assert_int_equal(share_of(40).time, 10);
	assert_int_equal(share_of(NOBODY).time, 10 * (40 - (LM_MAX_SHARES - 1)));
}

/* More locks have waiters than there are rings. Then each is used alone. */
static void rings_run_out_without_mixing_locks_and_are_reused(void **state)
{
	static struct lm_waiter waiters[LOCKS];
	unsigned int known = 0;

	for (unsigned int i = 0; i < LOCKS; i++) {
		take(LOCK * (i + 1), 1 + i % (TASKS - 1));
		waiters[i] = begin_on(LOCK * (i + 1), LOCKMON_TYPE_MUTEX, 100);
	}
	for (unsigned int i = 0; i < LOCKS; i++) {
		end(&waiters[i], 1, 200);
		assert_int_equal(share_of(waiters[i].ring ? 1 + i % (TASKS - 1) : NOBODY).time, 100);
		known += !!waiters[i].ring;
	}
	assert_int_equal(known, 128);
	for (unsigned int i = 0; i < LOCKS; i++) {
		waiters[i] = begin_on(LOCK * (i + 1), LOCKMON_TYPE_MUTEX, 300);
		end(&waiters[i], 2, 400);
		assert_int_equal(share_of(1).time, 100);
	}
}

#define QUEUE 8

/* Tasks queue for a mutex in turn. The model adds up who holds it as each one waits. */
static void shares_in_a_queue_match_a_model(void **state)
{
	u64 behind[QUEUE + 1][QUEUE + 1] = {}, now = 1;
	struct lm_waiter waiters[QUEUE + 1] = {};
	unsigned int holder = 1, next = 2;

	take(LOCK, holder);
	for (unsigned int i = 0; i < 50000; i++) {
		unsigned int task = 1 + pick(QUEUE), step = 1 + pick(1000);

		now += step;
		for (unsigned int each = 1; each <= QUEUE; each++)
			behind[each][holder] += step;
		if (task != holder && !waiters[task].began) {
			waiters[task] = begin(now);
			memset(behind[task], 0, sizeof(behind[task]));
		} else if (waiters[next].began) {
			end(&waiters[next], next, now);
			for (unsigned int each = 1; each <= QUEUE; each++)
				assert_int_equal(share_of(each).time, behind[next][each]);
			waiters[next].began = 0;
			holder = next;
			next = next % QUEUE + 1;
		}
	}
}

/* Any events in any order, with clocks that disagree. split() makes the checks. */
static void shares_always_add_up_to_the_wait(void **state)
{
	struct lm_waiter waiters[TASKS] = {};

	for (u64 time = 1000; time < 1000000; time += pick(20)) {
		unsigned int task = 1 + pick(TASKS - 1);
		unsigned long lock = LOCK * (1 + pick(3));
		struct lm_waiter *waiter = &waiters[task];
		u64 now = time + pick(50), until = max(now, waiter->began);

		if (!waiter->began) {
			*waiter = begin_on(lock, pick(LOCKMON_TYPE_COUNT), now);
		} else if (pick(2)) {
			release(lock, task, now, pick(3));
		} else if (pick(2)) {
			take(waiter->lock, pick(TASKS));
			lm_holders_observe(holders, waiter, now);
			split(waiter, until);
		} else {
			waiter->flags = pick(4) ? 0 : LM_WAITER_FAILED;
			waiter->spun = pick(until - waiter->began + 1);
			end(waiter, task, until);
			waiter->began = 0;
		}
	}
}

#define holder_test(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		holder_test(each_holder_gets_the_time_that_it_held_the_lock),
		holder_test(a_hold_that_began_unseen_has_no_length),
		holder_test(a_release_names_the_holder_before_it),
		holder_test(a_holder_gets_one_share_per_release_stack),
		holder_test(a_waiter_that_gives_up_is_no_holder),
		holder_test(readers_count_as_one_holder),
		holder_test(a_semaphore_has_no_holder),
		holder_test(an_earlier_spell_of_contention_is_forgotten),
		holder_test(time_that_the_ring_has_overwritten_goes_to_nobody),
		holder_test(holders_beyond_the_last_share_go_to_nobody),
		holder_test(rings_run_out_without_mixing_locks_and_are_reused),
		holder_test(shares_in_a_queue_match_a_model),
		holder_test(shares_always_add_up_to_the_wait),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
