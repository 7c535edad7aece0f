// SPDX-License-Identifier: GPL-2.0
#include "query/pace.h"

#define SHORTEST_PERIOD	(10 * NSEC_PER_MSEC)
#define FIRST_PERIOD	(20 * NSEC_PER_MSEC)
#define POLL_PERIOD	(100 * NSEC_PER_MSEC)

void pace_start(struct pace *pace, enum pace_kind kind, size_t capacity, uint64_t now)
{
	static const uint64_t longest[] = {
		[PACE_SAMPLES] = FIRST_PERIOD,
		[PACE_FREQUENT] = POLL_PERIOD,
		[PACE_POLLING] = NSEC_PER_SEC,
	};
	/* Where polls show that the store is filling, there is no need to begin with care. */
	uint64_t first = kind == PACE_POLLING ? longest[kind] : FIRST_PERIOD;

	*pace = (struct pace){
		.period = first,
		.longest = longest[kind],
		.drain_at = now + first,
		.capacity = capacity,
	};
}

uint64_t pace_next(const struct pace *pace, uint64_t now)
{
	return MIN(pace->drain_at, now + POLL_PERIOD);
}

bool pace_is_filling(const struct pace *pace, size_t rows)
{
	return rows >= pace->capacity / 8;
}

void pace_drained(struct pace *pace, size_t rows, uint64_t now)
{
	/* The rows may all have come since the last poll, so shorten from the poll period. */
	if (rows > pace->capacity / 4)
		pace->period = MAX(MIN(pace->period, POLL_PERIOD) / 4, SHORTEST_PERIOD);
	else if (!pace_is_filling(pace, rows))
		pace->period = MIN(2 * pace->period, pace->longest);
	pace->drain_at = now + pace->period;
}
