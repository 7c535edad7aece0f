// SPDX-License-Identifier: GPL-2.0
/* Histogram buckets. Saved snapshots hold their numbers, so they can never change. */
#include "../unit/unit.h"
#include "uapi/lockmon.h"

static void buckets_start_at_0_64_96_and_then_double(void **state)
{
	u64 floors[LOCKMON_BUCKETS] = { 0, 64, 96 };

	for (unsigned int bucket = 0; bucket < LOCKMON_BUCKETS; bucket++) {
		if (bucket > 2)
			floors[bucket] = 2 * floors[bucket - 2];
		assert_int_equal(lockmon_bucket_floor(bucket), floors[bucket]);
		assert_int_equal(lockmon_bucket(floors[bucket]), bucket);
		if (bucket)
			assert_int_equal(lockmon_bucket(floors[bucket] - 1), bucket - 1);
	}
}

static void the_last_bucket_takes_everything_from_137_seconds(void **state)
{
	assert_int_equal(lockmon_bucket_floor(LOCKMON_BUCKETS - 1) / NSEC_PER_SEC, 137);
	for (unsigned int bit = 37; bit < 64; bit++) {
		assert_int_equal(lockmon_bucket(BIT(bit)), LOCKMON_BUCKETS - 1);
		assert_int_equal(lockmon_bucket(GENMASK(bit, 0)), LOCKMON_BUCKETS - 1);
	}
}

static void a_time_is_under_one_and_a_half_times_its_floor(void **state)
{
	for (unsigned int i = 0; i < 100000; i++) {
		u64 ns = 64 + (((u64)pick(BIT(31)) << 6 | pick(64)) >> pick(37));
		u64 floor = lockmon_bucket_floor(lockmon_bucket(ns));

		assert_in_range(ns, floor, floor + floor / 2 - 1);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(buckets_start_at_0_64_96_and_then_double),
		cmocka_unit_test(the_last_bucket_takes_everything_from_137_seconds),
		cmocka_unit_test(a_time_is_under_one_and_a_half_times_its_floor),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
