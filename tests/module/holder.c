// SPDX-License-Identifier: GPL-2.0
/* Holder shares: a wait's time is split among those who held the lock meanwhile. */
#include "../unit/unit.h"
#include "control/holder.h"
#include "probe/share.h"
#include "probe/stack.h"
#include "probe/timeline.h"

#define TASKS	64
#define LOCKS	2000
/* Task 0 stands for an unknown holder, whose id is also 0. */
#define NOBODY	0
/* Times are in this unit, so that a wait of a few is long enough to be split. */
#define MS	NSEC_PER_MSEC

DEFINE_PER_CPU(unsigned int, lm_trap_depth);

static struct task_struct tasks[TASKS];
/* A lock's address is 64 times its index here, plus 64. */
static unsigned long owners[LOCKS];
/* Whether owners are on a CPU, and where the timelines say that they spend their time. */
bool owners_run;
static unsigned long places[2];
static struct lm_holders *holders;
static struct lm_split result;

static unsigned long *owner_of(unsigned long lock)
{
	return &owners[lock / 64 - 1];
}

/* These replace the code that reads real locks, tasks and stacks. */

unsigned long lm_owner_read(unsigned long lock, enum lockmon_type type)
{
	return *owner_of(lock);
}

void lm_holder_describe(struct lm_holder *holder, const struct task_struct *task,
			const struct lm_holder_form *form)
{
	*holder = (struct lm_holder){ .actor = { LOCKMON_ACTOR_TASK, task->pid } };
}

struct task_struct *lm_holder_describe_owner(struct lm_holder *holder, unsigned long owner,
					     const struct lm_holder_form *form)
{
	if (owner == LM_OWNER_READERS) {
		*holder = (struct lm_holder){ .actor.kind = LOCKMON_ACTOR_READERS };
		return NULL;
	}
	lm_holder_describe(holder, (struct task_struct *)owner, form);
	return (struct task_struct *)owner;
}

unsigned int lm_stack_save_slowly(struct lm_frame *frames, unsigned int depth,
				  struct lm_stack_start start, unsigned long *scratch)
{
	frames[0].value = start.bp;
	return 1;
}

/* A holder spends three quarters of its time in the first place, and the rest in the second. */
void lm_timeline_profile(struct lm_profile *profile, pid_t id, u64 from, u64 to)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(places) && places[i]; i++)
		lm_profile_add(profile, &(struct lm_activity){
			LOCKMON_STATE_BLOCKED, 1, { { places[i] } }
		}, (to - from) / 4 * (i ? 1 : 3));
}

enum lockmon_state lm_timeline_state(pid_t id, u64 from, u64 to)
{
	return LOCKMON_STATE_RUNNING;
}

static int set_up(void **state)
{
	for (unsigned int task = 0; task < TASKS; task++)
		tasks[task].pid = task;
	memset(owners, 0, sizeof(owners));
	memset(places, 0, sizeof(places));
	owners_run = true;
	holders = lm_holders_alloc((struct lm_holder_form){ &init_pid_ns, LOCKMON_HOLDER_DIMS });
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

	lm_holders_join(holders, &waiter, now, true);
	return waiter;
}

static struct lm_waiter begin(u64 now)
{
	return begin_on(LOCK, LOCKMON_TYPE_MUTEX, now);
}

/* Fills in @result, whose shares must always add up to the wait and its spinning. */
static void split(const struct lm_waiter *waiter, u64 until)
{
	u64 time = 0, spin = 0;

	result = (struct lm_split){ waiter, waiter, until, waiter->spun };
	lm_holders_split(holders, &result);
	assert_in_range(result.count, 1, LM_MAX_SHARES);
	for (const struct lm_share *share = result.shares; share < result.shares + result.count;
	     share++) {
		assert_true(share->spin <= share->time);
		assert_true(share->time <= until - waiter->began);
		time += share->time;
		spin += share->spin;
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
	lm_holders_end(holders, waiter, current);
	split(waiter, now);
}

/* @task lets go and wakes @waiter, with a stack whose one frame is @where. */
static void wake(struct lm_waiter *waiter, unsigned int task, u64 now, unsigned long where)
{
	current = &tasks[task];
	lm_holders_wake(holders, waiter, now, (struct lm_stack_start){ .bp = where }, NULL);
}

/* @task waits for no time, so that the probes see it get the lock at @now. */
static void hand_over(unsigned int task, u64 now)
{
	struct lm_waiter waiter = { .lock = LOCK, .began = now, .key.type = LOCKMON_TYPE_MUTEX };

	end(&waiter, task, now);
}

/* Adds up @task's shares. With @where, it takes only those with that stack. */
static struct lm_share share_at(unsigned int task, unsigned long where)
{
	struct lm_share sum = {};

	for (const struct lm_share *share = result.shares; share < result.shares + result.count;
	     share++) {
		if (share->holder.actor.id != task || (where && share->activity.frames[0].value != where))
			continue;
		sum.holder = share->holder;
		sum.time += share->time;
		sum.spin += share->spin;
		sum.hold += share->hold;
	}
	return sum;
}

static struct lm_share share_of(unsigned int task)
{
	return share_at(task, 0);
}

static void each_holder_gets_the_time_that_it_held_the_lock(void **state)
{
	struct lm_waiter first, second, last;

	take(LOCK, 1);
	first = begin(100 * MS);
	second = begin(105 * MS);
	last = begin(107 * MS);
	end(&first, 2, 110 * MS);
	assert_int_equal(share_of(1).time, 10 * MS);
	end(&second, 3, 140 * MS);
	assert_int_equal(share_of(1).time, 5 * MS);
	assert_int_equal(share_of(2).time, 30 * MS);
	assert_int_equal(share_of(2).hold, 30 * MS);

	last.spun = 13 * MS;
	end(&last, 4, 200 * MS);
	assert_int_equal(result.count, 3);
	assert_int_equal(share_of(1).time, 3 * MS);
	assert_int_equal(share_of(2).time, 30 * MS);
	assert_int_equal(share_of(3).time, 60 * MS);
	/* A waiter spins before it sleeps. */
	assert_int_equal(share_of(1).spin, 3 * MS);
	assert_int_equal(share_of(2).spin, 10 * MS);
	/* Only the next holder reports a hold, so that it is counted once. */
	assert_int_equal(share_of(2).hold, 0);
	assert_int_equal(share_of(3).hold, 60 * MS);
}

static void a_waker_names_the_holder_before_it(void **state)
{
	struct lm_waiter waiter = begin(100 * MS);

	wake(&waiter, 1, 110 * MS, 0xa);
	wake(&waiter, 2, 150 * MS, 0xb);
	end(&waiter, 3, 151 * MS);
	assert_int_equal(share_at(1, 0xa).time, 10 * MS);
	assert_int_equal(share_at(2, 0xb).time, 41 * MS);
	assert_int_equal(share_of(2).hold, 0);
	assert_int_equal(share_of(2).holder.actor.kind, LOCKMON_ACTOR_TASK);
}

static void a_long_hold_is_split_by_where_the_time_went(void **state)
{
	struct lm_waiter waiter = begin(100 * MS);

	places[0] = 0x1;
	places[1] = 0x2;
	wake(&waiter, 1, 500 * MS, 0xa);
	end(&waiter, 2, 500 * MS + 1);
	assert_in_range(share_at(1, 0x1).time, 299 * MS, 301 * MS);
	assert_in_range(share_at(1, 0x2).time, 99 * MS, 101 * MS);
}

static void a_waiter_that_is_slow_to_run_holds_up_those_behind_it(void **state)
{
	struct lm_waiter slow = begin(100 * MS), behind = begin(100 * MS);

	wake(&slow, 1, 110 * MS, 0xa);
	end(&slow, 2, 190 * MS);
	end(&behind, 3, 200 * MS);
	assert_int_equal(share_of(1).time, 10 * MS);
	assert_int_equal(share_of(2).time, 90 * MS);
}

static void a_waiter_that_gives_up_is_no_holder(void **state)
{
	struct lm_waiter patient, quitter;

	owners_run = false;
	take(LOCK, 1);
	patient = begin(100 * MS);
	quitter = begin(110 * MS);
	quitter.flags = LM_WAITER_FAILED;
	end(&quitter, 2, 120 * MS);
	assert_int_equal(share_of(1).time, 10 * MS);
	wake(&patient, 1, 200 * MS, 0xa);
	end(&patient, 3, 200 * MS + 1);
	assert_int_equal(share_of(1).time, 100 * MS + 1);
}

static void readers_are_one_holder_until_the_last_shows_itself(void **state)
{
	struct lm_waiter writer, reader;

	take(LOCK, 1);
	writer = begin_on(LOCK, LOCKMON_TYPE_RWSEM_WRITE, 100 * MS);
	reader = begin_on(LOCK, LOCKMON_TYPE_RWSEM_READ, 101 * MS);
	end(&reader, 2, 120 * MS);
	*owner_of(LOCK) = LM_OWNER_READERS;
	split(&writer, 150 * MS);
	assert_int_equal(result.shares[0].holder.actor.kind, LOCKMON_ACTOR_READERS);
	assert_int_equal(result.shares[0].time, 30 * MS);
	wake(&writer, 5, 200 * MS, 0xa);
	end(&writer, 4, 200 * MS + 1);
	assert_int_equal(share_of(5).time, 80 * MS + 1);
	assert_int_equal(share_of(5).holder.actor.kind, LOCKMON_ACTOR_PROBABLE_TASK);
}

static void an_earlier_spell_of_contention_is_forgotten(void **state)
{
	struct lm_waiter waiter;

	hand_over(1, 50 * MS);
	take(LOCK, NOBODY);
	waiter = begin(100 * MS);
	end(&waiter, 2, 200 * MS);
	assert_int_equal(share_of(NOBODY).time, 100 * MS);
}

/* The last of 2,000 waiters is served long after the ring has lost the first hold. */
static void a_long_holder_keeps_its_share_in_a_pile_up(void **state)
{
	struct lm_waiter first = begin(1000 * MS), last = begin(2000 * MS);
	u64 now = 5000 * MS;

	places[0] = 0x1;
	wake(&first, 1, now, 0xa);
	for (unsigned int i = 0; i < 2000; i++) {
		hand_over(2 + i % 60, now += 1000);
		/* Some of the later holds are long too, but not so long. */
		wake(&last, 2 + i % 60, now += i % 100 ? 1000 : 2 * MS, 0xb);
	}
	end(&last, 63, now + 1);
	assert_int_equal(share_at(1, 0x1).time, 3000 * MS);
	assert_true(share_of(NOBODY).time > 0);
}

static void the_smallest_shares_give_way(void **state)
{
	struct lm_waiter waiter;

	take(LOCK, 1);
	waiter = begin(10 * MS);
	for (unsigned int task = 2; task <= 40; task++)
		hand_over(task, (1000 + 10 * task) * MS);
	split(&waiter, 1410 * MS);
	assert_int_equal(result.count, LM_MAX_SHARES);
	assert_int_equal(share_of(1).time, 1010 * MS);
	assert_int_equal(share_of(NOBODY).time, 10 * MS * (40 - (LM_MAX_SHARES - 1)));
}

static void a_short_wait_has_the_last_holder_that_was_noted_for_it(void **state)
{
	struct lm_waiter waiter, other;

	take(LOCK, 1);
	waiter = begin(1000);
	assert_int_equal(lm_holders_noted(holders, &waiter, &waiter)->holder.actor.id, 1);
	wake(&waiter, 2, 2000, 0xa);
	other = begin(3000);
	wake(&other, 3, 4000, 0xb);
	assert_int_equal(lm_holders_noted(holders, &waiter, &waiter)->holder.actor.id, 2);
	for (unsigned int i = 0; i < LM_RING_ENTRIES; i++)
		hand_over(4, 5000 + i);
	assert_null(lm_holders_noted(holders, &waiter, &waiter));
}

static void locks_that_share_a_ring_are_not_mixed(void **state)
{
	static struct lm_waiter waiters[LOCKS / 2];

	for (unsigned int i = 0; i < ARRAY_SIZE(waiters); i++) {
		take(LOCK * (i + 1), 1 + i % (TASKS - 1));
		waiters[i] = begin_on(LOCK * (i + 1), LOCKMON_TYPE_MUTEX, 100 * MS);
	}
	for (unsigned int i = 0; i < ARRAY_SIZE(waiters); i++) {
		end(&waiters[i], 1, 200 * MS);
		assert_int_equal(share_of(1 + i % (TASKS - 1)).time, 100 * MS);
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
		unsigned int task = 1 + pick(QUEUE);
		u64 step = (1 + pick(1000)) * MS;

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
		struct lm_waiter *waiter = &waiters[task];
		u64 now = (time + pick(50)) * 30011, until = max(now, waiter->began);

		places[pick(2)] = pick(4);
		if (!waiter->began) {
			*waiter = begin_on(LOCK * (1 + pick(3)), pick(LOCKMON_TYPE_COUNT), now);
		} else if (pick(2)) {
			wake(waiter, 1 + pick(TASKS - 1), now, pick(3));
		} else if (pick(2)) {
			take(waiter->lock, pick(TASKS));
			split(waiter, until);
		} else {
			waiter->flags = pick(4) ? 0 : LM_WAITER_FAILED;
			waiter->spun = (until - waiter->began) / 16 * pick(17);
			end(waiter, task, until);
			waiter->began = 0;
		}
	}
}

static void a_profile_keeps_each_states_weight(void **state)
{
	struct lm_profile profile = {};
	u32 running = 0, all = 0;

	lm_profile_add(&profile, &(struct lm_activity){ LOCKMON_STATE_BLOCKED }, 50 * MS);
	for (unsigned int place = 1; place <= 10; place++)
		lm_profile_add(&profile, &(struct lm_activity){
			LOCKMON_STATE_RUNNING, 1, { { place } }
		}, 5 * MS);
	for (unsigned int i = 0; i < profile.count; i++) {
		all += profile.parts[i].weight;
		if (profile.parts[i].activity.state == LOCKMON_STATE_RUNNING)
			running += profile.parts[i].weight;
	}
	assert_int_equal(all, 100000);
	assert_int_equal(running, 50000);
}

#define holder_test(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		holder_test(each_holder_gets_the_time_that_it_held_the_lock),
		holder_test(a_waker_names_the_holder_before_it),
		holder_test(a_long_hold_is_split_by_where_the_time_went),
		holder_test(a_waiter_that_is_slow_to_run_holds_up_those_behind_it),
		holder_test(a_waiter_that_gives_up_is_no_holder),
		holder_test(readers_are_one_holder_until_the_last_shows_itself),
		holder_test(an_earlier_spell_of_contention_is_forgotten),
		holder_test(a_long_holder_keeps_its_share_in_a_pile_up),
		holder_test(the_smallest_shares_give_way),
		holder_test(a_short_wait_has_the_last_holder_that_was_noted_for_it),
		holder_test(locks_that_share_a_ring_are_not_mixed),
		holder_test(shares_in_a_queue_match_a_model),
		holder_test(shares_always_add_up_to_the_wait),
		holder_test(a_profile_keeps_each_states_weight),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
