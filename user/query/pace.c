// SPDX-License-Identifier: GPL-2.0
#include "query/pace.h"

#define SHORTEST_PERIOD	(10 * NSEC_PER_MSEC)
#define FIRST_PERIOD	(20 * NSEC_PER_MSEC)
#define GLANCE_PERIOD	(100 * NSEC_PER_MSEC)

void pace_start(struct pace *pace, enum pace_kind kind, size_t room, uint64_t now)
{
	static const uint64_t longest[] = {
		[PACE_SAMPLES] = FIRST_PERIOD,
		[PACE_BLIND] = GLANCE_PERIOD,
		[PACE_GLANCING] = NSEC_PER_SEC,
	};

	*pace = (struct pace){
		.period = FIRST_PERIOD,
		.longest = longest[kind],
		.drain_at = now + FIRST_PERIOD,
		.room = room,
	};
}

uint64_t pace_next(const struct pace *pace, uint64_t now)
{
	return MIN(pace->drain_at, now + GLANCE_PERIOD);
}

bool pace_is_filling(const struct pace *pace, size_t rows)
{
	return rows >= pace->room / 8;
}

void pace_drained(struct pace *pace, size_t rows, uint64_t now)
{
	/* However long the period was, a burst may have come since the last glance. */
	if (rows > pace->room / 4)
		pace->period = MAX(MIN(pace->period, GLANCE_PERIOD) / 4, SHORTEST_PERIOD);
	else if (!pace_is_filling(pace, rows))
		pace->period = MIN(2 * pace->period, pace->longest);
	pace->drain_at = now + pace->period;
}
