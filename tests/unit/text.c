// SPDX-License-Identifier: GPL-2.0
/* Inert text, and times as they are typed and printed. */
#include <stdlib.h>
#include <string.h>

#include "model/intern.h"
#include "unit.h"
#include "util/parse.h"
#include "util/text.h"

static void escapes_what_could_act(void **state)
{
	static const char *const cases[][2] = {
		{ "kworker/0:1 \"'\\;<=", "kworker/0:1 \"'\\;<=" },
		{ "caf\xc3\xa9 \xf0\x9f\x94\x92", "caf\xc3\xa9 \xf0\x9f\x94\x92" },
		{ "a\n\033[2J\177", "a\\x0a\\x1b[2J\\x7f" },
		{ "cut\xe2\x82", "cut\\xe2\\x82" },
		{ "\xc0\xaf\xff", "\\xc0\\xaf\\xff" },
		{ "\xc2\x9b", "\\xc2\\x9b" },
		{ "\xed\xa0\x80", "\\xed\\xa0\\x80" },
		{ "\xef\xbf\xbf", "\\xef\\xbf\\xbf" },
		{ "\\x0a", "\\x5cx0a" },
		{ "systemd\\x2dfsck", "systemd\\x2dfsck" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(intern(cases[i][0]), cases[i][1]);
}

static void unescape(char *out, const char *text)
{
	while (*text) {
		char digits[3] = {}, *end = digits;
		unsigned long byte = 0;

		if (text[0] == '\\' && text[1] == 'x' && strspn(text + 2, "0123456789abcdef") >= 2)
			byte = strtoul(memcpy(digits, text + 2, 2), &end, 16);
		if (end != digits && (byte < ' ' || byte > '~' || byte == '\\')) {
			*out++ = (char)byte;
			text += 4;
		} else {
			*out++ = *text++;
		}
	}
	*out = '\0';
}

/* If the bytes can be had back, no two names come out alike. */
static void escaping_is_inert_and_loses_nothing(void **state)
{
	static const char alphabet[] = "\\\\xx05ca2d\n\033\x80\x9b\xac\xc2\xe2\xf0\xff";

	for (int round = 0; round < 100000; round++) {
		char name[16] = {}, back[64];
		size_t length = pick(sizeof(name));
		char *text;

		for (size_t i = 0; i < length; i++)
			name[i] = alphabet[pick(sizeof(alphabet) - 1)];
		text = text_escape(name, length);
		assert_true(text_is_sanitized(text, strlen(text)));
		unescape(back, text);
		assert_string_equal(back, name);
		free(text);
	}
}

static void equal_names_are_one_pointer(void **state)
{
	assert_ptr_equal(intern("abc"), intern_bytes("abcdef", 3));
	assert_ptr_equal(intern("abc"), intern_bytes("abc\0ef", 6));
	assert_ptr_not_equal(intern("abc"), intern("ab"));
	assert_ptr_equal(intern("unknown"), name_unknown);
	assert_ptr_equal(intern("\n"), intern_sanitized("\\x0a", 4));
}

static void prints_times(void **state)
{
	char text[TEXT_SIZE];

	assert_string_equal(text_duration(text, 0), "0 ns");
	assert_string_equal(text_duration(text, 999), "999 ns");
	assert_string_equal(text_duration(text, 1000), "1.00 us");
	assert_string_equal(text_duration(text, 999999), "1000.00 us");
	assert_string_equal(text_duration(text, 90 * NSEC_PER_SEC), "1.50 min");
	assert_string_equal(text_duration(text, 7200 * NSEC_PER_SEC), "2.00 h");
	assert_string_equal(text_timestamp(text, 86400 * NSEC_PER_SEC + 5999),
			    "1970-01-02T00:00:00.000005Z");
}

static void parses_times(void **state)
{
	static const char *const bad[] = {
		"", "ms", "-1", "1e3", "0x10", "nan", "1,5", "1.2.3", "5 parsecs", "9999999999h",
	};
	uint64_t ns;

	assert_int_equal(parse_duration("0.1", NSEC_PER_SEC, &ns), 0);
	assert_int_equal(ns, 100000000);
	assert_int_equal(parse_duration(" 1.5 MS\r", 1, &ns), 0);
	assert_int_equal(ns, 1500000);
	assert_int_equal(parse_duration("2m", 1, &ns), 0);
	assert_int_equal(ns, 120 * NSEC_PER_SEC);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_int_equal(parse_duration(bad[i], 1, &ns), -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(escapes_what_could_act),
		cmocka_unit_test(escaping_is_inert_and_loses_nothing),
		cmocka_unit_test(equal_names_are_one_pointer),
		cmocka_unit_test(prints_times),
		cmocka_unit_test(parses_times),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
