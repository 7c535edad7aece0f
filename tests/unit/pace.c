// SPDX-License-Identifier: GPL-2.0
/* How often a temporary capture is drained, on a made-up clock. */
#include "unit.h"

#include "query/pace.h"

#define ROOM		3000
#define STEADY_ROWS	300
#define SECONDS		60

struct outcome {
	unsigned int drains;
	size_t fullest;
};

/* The same few rows recur throughout. From @burst_at, new ones come at @per_second. */
static struct outcome simulate(enum pace_kind kind, uint64_t burst_at, uint64_t per_second)
{
	struct outcome outcome = {};
	uint64_t drained = 0;
	struct pace pace;

	pace_start(&pace, kind, ROOM, 0);
	for (uint64_t now = 0; now < SECONDS * NSEC_PER_SEC; now = pace_next(&pace, now)) {
		uint64_t bursting = now - MIN(MAX(drained, burst_at), now);
		size_t rows = STEADY_ROWS + bursting * per_second / NSEC_PER_SEC;

		outcome.fullest = MAX(outcome.fullest, rows);
		if (now >= pace.drain_at || pace_is_filling(&pace, rows)) {
			pace_drained(&pace, rows, now);
			outcome.drains++;
			drained = now;
		}
	}
	return outcome;
}

static void a_store_with_room_is_drained_once_a_second(void **state)
{
	assert_in_range(simulate(PACE_POLLING, 0, 0).drains, SECONDS - 1, SECONDS);
}

static void other_kinds_keep_their_pace(void **state)
{
	assert_in_range(simulate(PACE_FREQUENT, 0, 0).drains, 10 * SECONDS, 10 * SECONDS + 2);
	assert_in_range(simulate(PACE_SAMPLES, 0, 0).drains, 50 * SECONDS - 1, 50 * SECONDS);
}

static void a_burst_after_a_lull_does_not_fill_the_store(void **state)
{
	for (unsigned int i = 0; i < 200; i++) {
		uint64_t burst_at = i % 2 * 10 * NSEC_PER_SEC + pick(NSEC_PER_SEC);

		assert_in_range(simulate(PACE_POLLING, burst_at, 1 + pick(8 * ROOM)).fullest,
				STEADY_ROWS, ROOM - 1);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_store_with_room_is_drained_once_a_second),
		cmocka_unit_test(other_kinds_keep_their_pace),
		cmocka_unit_test(a_burst_after_a_lull_does_not_fill_the_store),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
