// SPDX-License-Identifier: GPL-2.0
/* Sharing time among holders' stacks, and following chains of waiters. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include "model/chain.h"
#include "model/holder_samples.h"

#include <cmocka.h>

#define TOTAL 1000001

static struct actor task(uint32_t id)
{
	return (struct actor){ intern("task"), id, LOCKMON_ACTOR_TASK };
}

static const struct stack *stack_at(const char *symbol)
{
	const struct frame *frame = frame_intern(&(struct frame){ .symbol = intern(symbol) });

	return stack_intern(&frame, 1);
}

/* One row of ten waits, after samples in "a", in "b" and on a CPU. */
static struct snapshot sampled(const struct stack *release, uint64_t a, uint64_t b,
			       uint64_t running)
{
	struct snapshot snapshot = { .dims = DIMS_ALL };
	struct holder_samples seen = {};
	struct row row = {
		.key = { .lock = intern("lock"), .holder = task(1), .holder_stack = release },
		.tally.finished[PART_WHOLE] = { 10, TOTAL, 1, TOTAL / 2 },
	};

	snapshot_add(&snapshot, &row);
	holder_samples_add(&seen, &row.key, stack_at("a"), a);
	holder_samples_add(&seen, &row.key, stack_at("b"), b);
	holder_samples_add(&seen, &row.key, stack_empty(), running);
	row.key.holder = task(2);
	holder_samples_add(&seen, &row.key, stack_at("someone_else"), TOTAL);
	holder_samples_apply(&seen, &snapshot);
	return snapshot;
}

/* Also checks that the rows add up. */
static void expect_share(const struct snapshot *snapshot, const struct stack *stack,
			 uint64_t count, uint64_t total)
{
	struct tally all = {}, own = {};

	for (size_t i = 0; i < snapshot->table.count; i++) {
		const struct row *row = snapshot->table.rows[i];

		tally_add(&all, &row->tally);
		if (row->key.holder_stack == stack)
			tally_add(&own, &row->tally);
	}
	assert_int_equal(tally_count(&all), 10);
	assert_int_equal(tally_total(&all), TOTAL);
	assert_int_equal(tally_count(&own), count);
	assert_in_range(tally_total(&own), total, total + 1);
}

static void enough_samples_share_all_the_time(void **state)
{
	struct snapshot snapshot = sampled(stack_at("release"), 100000, 350000, 50000);

	expect_share(&snapshot, stack_at("a"), 0, 200000);
	expect_share(&snapshot, stack_at("b"), 10, 700000);
	expect_share(&snapshot, stack_at("release"), 0, 100000);
	snapshot_release(&snapshot);
}

static void few_samples_yield_to_the_release_stack(void **state)
{
	struct snapshot snapshot = sampled(stack_at("release"), 10000, 0, 0);

	expect_share(&snapshot, stack_at("release"), 10, TOTAL);
	snapshot_release(&snapshot);
}

static void few_samples_speak_only_for_their_own_time(void **state)
{
	struct snapshot snapshot = sampled(NULL, 10000, 0, 0);

	expect_share(&snapshot, stack_at("a"), 0, 10000);
	expect_share(&snapshot, stack_empty(), 10, TOTAL - 10000);
	snapshot_release(&snapshot);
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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(enough_samples_share_all_the_time),
		cmocka_unit_test(few_samples_yield_to_the_release_stack),
		cmocka_unit_test(few_samples_speak_only_for_their_own_time),
		cmocka_unit_test(chains_end_or_reach_a_cycle),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
