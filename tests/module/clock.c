// SPDX-License-Identifier: GPL-2.0
/* The probes' clock, on a host whose TSC is unstable and whose clock source is slow. */
#include "../unit/unit.h"
#include "probe/clock.h"

static void the_slow_clock_is_seldom_read_and_closely_followed(void **state)
{
	/* The scheduler's clock starts elsewhere, and here gains 100 parts in a million. */
	for (u64 elapsed = 0; elapsed < NSEC_PER_SEC; elapsed += 10 * NSEC_PER_USEC) {
		u64 time;

		clock_ns = 5 * NSEC_PER_SEC + elapsed;
		scheduler_clock_ns = 7 * NSEC_PER_SEC + elapsed + elapsed / 10000;
		time = lm_clock_reset();
		assert_in_range(time, clock_ns, clock_ns + 10 * NSEC_PER_USEC);
	}
	assert_in_range(clock_readings, 10, 11);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_slow_clock_is_seldom_read_and_closely_followed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
