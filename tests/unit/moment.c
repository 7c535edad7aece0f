// SPDX-License-Identifier: GPL-2.0
/* Times as people type them, in a zone that has summer time. */
#include <stdlib.h>
#include <string.h>

#include "unit.h"

#include "util/error.h"
#include "util/moment.h"
#include "util/parse.h"
#include "util/text.h"

/* 2024-05-01 10:00:00 UTC, which is noon in the zone. */
#define NOW (UINT64_C(1714557600) * NSEC_PER_SEC)

static void spellings_agree(void **state)
{
	static const char *const cases[][2] = {
		{ "10m", "2024-05-01 09:50:00" }, { " -10 min ", "2024-05-01 09:50:00" },
		{ "1h30m", "2024-05-01 08:30:00" }, { "2 Days ago", "2024-04-29 10:00:00" },
		{ "1.5h", "2024-05-01 08:30:00" }, { "now\r", "2024-05-01 10:00:00" },
		{ "03:12", "2024-05-01 01:12:00" }, { "3:12:05", "2024-05-01 01:12:05" },
		{ "23:00", "2024-04-30 21:00:00" }, { "11 PM", "2024-04-30 21:00:00" },
		{ "03:12 UTC", "2024-05-01 03:12:00" }, { "today", "2024-04-30 22:00:00" },
		{ "Yesterday 23:00", "2024-04-30 21:00:00" }, { "yesterday", "2024-04-29 22:00:00" },
		{ "2024-01-02", "2024-01-01 23:00:00" }, { "2024/1/2 3:04", "2024-01-02 02:04:00" },
		{ "2024-01-02T03:04:05Z", "2024-01-02 03:04:05" },
		{ "2024-01-02t03:04:05.678z", "2024-01-02 03:04:05" },
		{ "2024-01-02T03:04:05+05:30", "2024-01-01 21:34:05" },
		{ "2024-01-02 03:04:05 -0800", "2024-01-02 11:04:05" },
		{ "20240102T030405Z", "2024-01-02 03:04:05" }, { "@1700000000.5", "2023-11-14 22:13:20" },
		{ "Dec 31 23:00:00", "2023-12-31 22:00:00" },
		{ "2023-10-29 02:30:00.000 CEST", "2023-10-29 00:30:00" },
		{ "2023-10-29 02:30 CET", "2023-10-29 01:30:00" },
	};
	struct time_range range;
	char text[TEXT_SIZE];

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		if (time_range_parse(&range, cases[i][0], NULL, NOW))
			assert_string_equal(error_message(), "");
		assert_string_equal(text_date(text, range.since), cases[i][1]);
	}
}

static void doubtful_times_are_refused(void **state)
{
	static const char *const cases[][2] = {
		{ "10", "not a time" }, { "01/02/2024", "not a time" }, { "25:00", "not a time" },
		{ "10m ago please", "not a time" }, { "@", "not a time" }, { "03:12 PST", "not a time" },
		{ "@99999999999999", "not a time" }, { "2024-02-30", "no such time" },
		{ "2024-03-31 02:30", "no such time" }, { "2023-10-29 02:30", "add CEST or CET" },
	};
	struct time_range range;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_int_equal(time_range_parse(&range, cases[i][0], NULL, NOW), -1);
		assert_non_null(strstr(error_message(), cases[i][1]));
	}
	assert_int_equal(time_range_parse(&range, "1h", "2h", NOW), -1);
	assert_int_equal(time_range_parse(&range, "@9223372035.9", "03:00", NOW), -1);
}

static void an_end_follows_its_start(void **state)
{
	struct time_range range;

	assert_int_equal(time_range_parse(&range, "23:00", "01:00", NOW), 0);
	assert_int_equal(range.until - range.since, 7200 * NSEC_PER_SEC);
	assert_int_equal(time_range_parse(&range, "11:30", "12:30", NOW), 0);
	assert_int_equal(range.until, NOW + 1800 * NSEC_PER_SEC);
}

static void sizes(void **state)
{
	static const char *const same[] = { "256M", "256 MiB", "256mb", "0.25G", "268435456" };
	uint64_t bytes;

	for (size_t i = 0; i < ARRAY_SIZE(same); i++) {
		assert_int_equal(parse_size(same[i], &bytes), 0);
		assert_int_equal(bytes, 256 << 20);
	}
	assert_int_equal(parse_size("-1M", &bytes), -1);
	assert_int_equal(parse_size("1X", &bytes), -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(spellings_agree),
		cmocka_unit_test(doubtful_times_are_refused),
		cmocka_unit_test(an_end_follows_its_start),
		cmocka_unit_test(sizes),
	};

	setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
