// SPDX-License-Identifier: GPL-2.0
/* Waiter slots: a task finds its own record again, whoever shares its home slot. */
#include "../unit/unit.h"
#include "control/waiter.h"

#define LOCK	0x1000UL
/* The slots that a task tries, its home included. */
#define STEPS	32

static struct lm_waiters waiters;

static int set_up(void **state)
{
	memset(&waiters, 0, sizeof(waiters));
	return lm_waiters_init(&waiters, 4);
}

static int tear_down(void **state)
{
	lm_waiters_free(&waiters);
	return 0;
}

/* Switches to a new task whose home is @slot. Only a task's address is ever used. */
static struct task_struct *new_task(unsigned long slot)
{
	static unsigned long address;

	do {
		address += 64;
		current = (struct task_struct *)address;
	} while (lm_waiter_home() != slot % LM_WAITER_SLOTS);
	return current;
}

static struct lm_waiter *claim(unsigned long lock)
{
	struct lm_waiter *waiter = lm_waiter_claim(&waiters, &(unsigned long){ 0 });

	if (waiter)
		waiter->lock = lock;
	return waiter;
}

static unsigned long slot_of(const struct lm_waiter *waiter)
{
	return ((const u8 *)waiter - waiters.slots) / waiters.stride;
}

static void a_record_is_found_by_its_task_and_lock(void **state)
{
	struct lm_waiter *waiter;

	new_task(5);
	assert_false(lm_waiter_may_exist(&waiters));
	waiter = claim(LOCK);
	assert_int_equal(slot_of(waiter), 5);
	assert_ptr_equal(lm_waiter_find(&waiters, LOCK, 0), waiter);
	assert_ptr_equal(lm_waiter_find(&waiters, LOCK + 8, 8), waiter);
	assert_null(lm_waiter_find(&waiters, LOCK + 9, 8));
	assert_null(lm_waiter_find(&waiters, LOCK - 1, 8));
	new_task(5);
	assert_null(lm_waiter_find(&waiters, LOCK, 0));
}

static void a_displaced_record_outlives_the_one_in_its_home(void **state)
{
	struct lm_waiter *home, *displaced;

	new_task(5);
	home = claim(LOCK);
	new_task(5);
	displaced = claim(LOCK);
	assert_ptr_not_equal(displaced, home);
	lm_waiter_release(&waiters, home);
	assert_true(lm_waiter_may_exist(&waiters));
	assert_ptr_equal(lm_waiter_find(&waiters, LOCK, 0), displaced);
	lm_waiter_release(&waiters, displaced);
	assert_false(lm_waiter_may_exist(&waiters));
}

static void a_claim_fails_only_when_all_its_slots_are_taken(void **state)
{
	struct lm_waiter *last = NULL;

	for (unsigned int i = 0; i < STEPS; i++) {
		new_task(LM_WAITER_SLOTS - 1);
		last = claim(LOCK);
		assert_non_null(last);
	}
	assert_ptr_equal(lm_waiter_find(&waiters, LOCK, 0), last);
	new_task(LM_WAITER_SLOTS - 1);
	assert_null(claim(LOCK));
	lm_waiter_release(&waiters, last);
	assert_ptr_equal(claim(LOCK), last);
}

static void only_a_published_wait_is_copied(void **state)
{
	struct lm_waiter *waiter, copy;

	new_task(5);
	waiter = claim(LOCK);
	assert_false(lm_waiter_copy(&copy, waiter, sizeof(copy)));
	waiter->began = 100;
	assert_true(lm_waiter_copy(&copy, waiter, sizeof(copy)));
	assert_int_equal(copy.lock, LOCK);
	assert_false(lm_waiter_in_progress(waiter, 99));
	waiter->ended = 200;
	assert_false(lm_waiter_in_progress(waiter, 100));
	assert_true(lm_waiter_copy(&copy, waiter, sizeof(copy)));
	assert_int_equal(copy.ended, 200);
	waiter->ended = 0;
	lm_waiter_release(&waiters, waiter);
	assert_false(lm_waiter_copy(&copy, waiter, sizeof(copy)));
}

#define TASKS 300

/* The model is an array of who has which record. Homes crowd around the table's end. */
static void random_claims_and_releases_agree_with_a_model(void **state)
{
	static bool taken[LM_WAITER_SLOTS];
	struct lm_waiter *records[TASKS][2] = {};
	struct task_struct *tasks[TASKS];
	unsigned int refused = 0;

	for (unsigned int task = 0; task < TASKS; task++)
		tasks[task] = new_task(LM_WAITER_SLOTS - 8 + pick(16));
	for (unsigned int i = 0; i < 200000; i++) {
		unsigned int task = pick(TASKS), lock = pick(2);
		struct lm_waiter **record = &records[task][lock];

		current = tasks[task];
		assert_ptr_equal(lm_waiter_find(&waiters, LOCK + lock, 0), *record);
		if (*record) {
			assert_true(lm_waiter_may_exist(&waiters));
			/* Any task may release a record: the next to wait on that CPU does. */
			current = tasks[pick(TASKS)];
			taken[slot_of(*record)] = false;
			lm_waiter_release(&waiters, *record);
			*record = NULL;
			continue;
		}
		*record = claim(LOCK + lock);
		if (!*record) {
			refused++;
			continue;
		}
		assert_false(taken[slot_of(*record)]);
		taken[slot_of(*record)] = true;
	}
	assert_in_range(refused, 1, 20000);

	for (unsigned long slot = 0; slot < LM_WAITER_SLOTS; slot++)
		if (taken[slot])
			lm_waiter_release(&waiters, lm_waiter_at(&waiters, slot));
	for (unsigned int task = 0; task < TASKS; task++) {
		current = tasks[task];
		assert_false(lm_waiter_may_exist(&waiters));
	}
}

static void ten_thousand_tasks_can_wait_at_once(void **state)
{
	for (unsigned long task = 0; task < 10000; task++) {
		current = (struct task_struct *)((task + 1) << 32 | pick(BIT(26)) << 6);
		assert_non_null(claim(LOCK));
	}
}

#define waiter_test(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		waiter_test(a_record_is_found_by_its_task_and_lock),
		waiter_test(a_displaced_record_outlives_the_one_in_its_home),
		waiter_test(a_claim_fails_only_when_all_its_slots_are_taken),
		waiter_test(only_a_published_wait_is_copied),
		waiter_test(random_claims_and_releases_agree_with_a_model),
		waiter_test(ten_thousand_tasks_can_wait_at_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
