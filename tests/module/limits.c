// SPDX-License-Identifier: GPL-2.0
/* Rate limits: the token bucket, and the limits on injected delays that rest on it. */
#include "../unit/unit.h"
#include "probe/delay.h"
#include "util/token_bucket.h"

#define MS	NSEC_PER_MSEC
#define LOCK	0x1000

static unsigned int take_all(struct lm_token_bucket *bucket, u64 now)
{
	unsigned int taken = 0;

	while (taken < 1000 && lm_token_bucket_take(bucket, now, 10, 100))
		taken++;
	return taken;
}

static void a_bucket_gives_a_burst_and_then_refills_with_time(void **state)
{
	struct lm_token_bucket bucket = {};

	assert_int_equal(take_all(&bucket, 1000), 10);
	assert_int_equal(take_all(&bucket, 1009), 0);
	assert_int_equal(take_all(&bucket, 1010), 1);
	assert_int_equal(take_all(&bucket, 1040), 3);
	/* A long rest earns no more than one burst. */
	assert_int_equal(take_all(&bucket, 1000000), 10);
}

static void a_bucket_agrees_with_counting_tokens(void **state)
{
	const u64 burst = 500;
	struct lm_token_bucket bucket = {};
	u64 now = 0, tokens = burst;

	for (unsigned int i = 0; i < 100000; i++) {
		u64 step = pick(BIT(pick(11))), cost = pick(BIT(pick(11)));

		now += step;
		tokens = min(tokens + step, burst);
		assert_int_equal(lm_token_bucket_take(&bucket, now, cost, burst), cost <= tokens);
		if (cost <= tokens)
			tokens -= cost;
	}
}

/* The budget outlives a test, so each one starts at a later hour. */
static struct lm_delays delays_from_hour(unsigned int hour)
{
	clock_ns = hour * 3600 * NSEC_PER_SEC;
	return (struct lm_delays){
		.deadline = clock_ns + LM_DELAY_LIFETIME_NS,
		.count = 2,
		.terms = { { .address = LOCK, .ns = 10 * MS }, { .address = 2 * LOCK, .ns = MS } },
	};
}

static void a_delay_is_for_its_own_lock_and_until_the_deadline(void **state)
{
	struct lm_delays delays = delays_from_hour(1);

	assert_int_equal(lm_delay_due(&delays, LOCK, clock_ns), 10 * MS);
	assert_int_equal(lm_delay_due(&delays, 2 * LOCK, clock_ns), MS);
	assert_int_equal(lm_delay_due(&delays, 3 * LOCK, clock_ns), 0);
	assert_int_equal(lm_delay_due(&delays, LOCK, delays.deadline - 1), 10 * MS);
	assert_int_equal(lm_delay_due(&delays, LOCK, delays.deadline), 0);
}

static void delays_take_a_fifth_of_the_time_after_a_burst_of_100_ms(void **state)
{
	struct lm_delays delays = delays_from_hour(2);
	u64 delayed = 0;

	for (u64 elapsed = 0; elapsed <= 10000 * MS; elapsed += MS)
		delayed += lm_delay_due(&delays, LOCK, clock_ns + elapsed);
	assert_int_equal(delayed, 100 * MS + 10000 * MS / 5);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_bucket_gives_a_burst_and_then_refills_with_time),
		cmocka_unit_test(a_bucket_agrees_with_counting_tokens),
		cmocka_unit_test(a_delay_is_for_its_own_lock_and_until_the_deadline),
		cmocka_unit_test(delays_take_a_fifth_of_the_time_after_a_burst_of_100_ms),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
