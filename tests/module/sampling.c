// SPDX-License-Identifier: GPL-2.0
/* Which waits get a copy of their user stack. A copy stands for 2^shift waits. */
#include "../unit/unit.h"
#include "probe/ustack_sampling.h"

#define CPUS		64
#define BUFFERS		256
#define DRAIN_NS	(20 * NSEC_PER_MSEC)

static struct lm_ustack_sampling sampling;
static struct lm_token_bucket rates[CPUS];
static u64 serials[CPUS];
static u64 now, drained, in_pool, copies;

static int set_up(void **state)
{
	sampling = (struct lm_ustack_sampling){};
	memset(rates, 0, sizeof(rates));
	in_pool = 0;
	copies = 0;
	return 0;
}

/* Makes a wait @gap after the last, and returns how many waits its copy stands for, or 0. */
static u64 wait_on(unsigned int cpu, u64 gap)
{
	int shift;

	now += gap;
	if (now - drained >= DRAIN_NS) {
		drained = now;
		in_pool = 0;
	}
	shift = lm_ustack_choose(&sampling, &rates[cpu], now, ++serials[cpu]);
	if (shift < 0)
		return 0;
	lm_ustack_note_pool(&sampling, in_pool == BUFFERS, shift, now);
	if (in_pool == BUFFERS)
		return 0;
	in_pool++;
	copies++;
	return BIT_ULL(shift);
}

static void expect_about(u64 estimate, u64 waits)
{
	assert_in_range(estimate, waits * 3 / 4, waits * 5 / 4);
}

/* Each round has one wait after a pause, and then fifteen in a hurry. */
static void a_wait_after_a_pause_has_no_better_chance(void **state)
{
	const u64 rounds = 20000;
	u64 first = 0, others = 0;

	for (u64 round = 0; round < rounds; round++) {
		first += wait_on(0, 2 * NSEC_PER_MSEC);
		for (unsigned int i = 0; i < 15; i++)
			others += wait_on(0, 1000);
	}
	expect_about(first, rounds);
	expect_about(others, 15 * rounds);
	/* That took 40 seconds. */
	assert_in_range(copies, 40 * 200, 40 * 600);
}

/* Together they would overfill the pool between drains. */
static void a_quiet_cpu_has_no_better_chance(void **state)
{
	const u64 rounds = 50000;
	u64 quiet = 0, busy = 0;

	for (u64 round = 0; round < rounds; round++) {
		quiet += wait_on(0, 0);
		for (unsigned int i = 0; i < 2 * (CPUS - 1); i++)
			busy += wait_on(1 + i / 2, 4000);
	}
	expect_about(quiet, rounds);
	expect_about(busy, 2 * (CPUS - 1) * rounds);
}

static void every_wait_has_a_copy_again_after_a_storm(void **state)
{
	for (unsigned int i = 0; i < 100000; i++)
		wait_on(0, 1000);
	now += 15 * NSEC_PER_SEC;
	for (unsigned int i = 0; i < 100; i++)
		assert_int_equal(wait_on(0, 1000), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(a_wait_after_a_pause_has_no_better_chance, set_up),
		cmocka_unit_test_setup(a_quiet_cpu_has_no_better_chance, set_up),
		cmocka_unit_test_setup(every_wait_has_a_copy_again_after_a_storm, set_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
