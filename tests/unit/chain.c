// SPDX-License-Identifier: GPL-2.0
/* Following chains of waiters to their culprits. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include "model/culprit.h"

#include <cmocka.h>

static struct actor task(uint32_t id)
{
	return (struct actor){ .name = intern("task"), .id = id, .kind = LOCKMON_ACTOR_TASK };
}

static void chains_end_or_reach_a_cycle(void **state)
{
	/* Oldest first; @last is the task that a chain ends with. */
	static const struct {
		uint32_t task, holder, last;
		bool in_cycle;
	} waits[] = {
		{ 1, 2, 2, false }, { 2, 3, 2, false },
		{ 4, 5, 6, false }, { 5, 6, 6, false }, { 6, 7, 6, true }, { 7, 6, 7, true },
		{ 8, 7, 7, false }, { 9, 9, 9, true }, { 0, 0, 0, false },
	};
	struct snapshot snapshot = {};
	struct chain_link *links;

	for (size_t i = ARRAY_SIZE(waits); i--;)
		snapshot_add_waiter(&snapshot, &(struct waiter){
			.key = { .task = task(waits[i].task), .holder = task(waits[i].holder) },
			.age = 100 - i,
		});
	links = chain_build(&snapshot);
	for (size_t i = 0; i < ARRAY_SIZE(waits); i++) {
		assert_int_equal(links[i].waiter->key.task.id, waits[i].task);
		assert_int_equal(links[i].last->waiter->key.task.id, waits[i].last);
		assert_int_equal(links[i].cycle != 0, waits[i].in_cycle);
	}
	assert_int_equal(links[4].cycle, links[5].cycle);
	assert_int_not_equal(links[4].cycle, links[7].cycle);
	free(links);
	snapshot_release(&snapshot);
}

static void add_wait(struct snapshot *snapshot, uint32_t id, struct actor holder)
{
	snapshot_add_waiter(snapshot, &(struct waiter){
		.key = { .task = task(id), .holder = holder, .address = holder.id ?: id },
		.age = 100 - id,
	});
}

static void each_culprit_has_all_the_tasks_behind_it(void **state)
{
	struct actor guessed = task(20);
	struct snapshot snapshot = {};
	struct culprits found;

	guessed.probable = true;
	/* 1, 2, 3 and 4 are behind 10. */
	add_wait(&snapshot, 1, task(2));
	add_wait(&snapshot, 2, task(10));
	add_wait(&snapshot, 3, task(10));
	add_wait(&snapshot, 4, task(1));
	/* 5 and 6 are in a deadlock, and 7 is behind it. */
	add_wait(&snapshot, 5, task(6));
	add_wait(&snapshot, 6, task(5));
	add_wait(&snapshot, 7, task(6));
	/* 8 is probably behind 20, which waits for a lock that has no holder. */
	add_wait(&snapshot, 8, guessed);
	add_wait(&snapshot, 20, (struct actor){});

	culprits_find(&found, &snapshot, false);
	assert_int_equal(found.count, 4);
	assert_int_equal(found.items[0].task.id, 10);
	assert_int_equal(found.items[0].victim_count, 4);
	assert_false(found.items[0].task.probable || found.items[0].deadlock);
	assert_int_equal(found.items[1].task.id, 5);
	assert_int_equal(found.items[1].victim_count, 3);
	assert_true(found.items[1].deadlock);
	assert_int_equal(found.items[2].task.id, 20);
	assert_true(found.items[2].task.probable);
	assert_int_equal(found.items[3].waits_for->key.task.id, 20);
	assert_int_not_equal(found.items[3].task.kind, LOCKMON_ACTOR_TASK);
	culprits_release(&found);
	snapshot_release(&snapshot);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(chains_end_or_reach_a_cycle),
		cmocka_unit_test(each_culprit_has_all_the_tasks_behind_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
