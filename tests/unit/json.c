// SPDX-License-Identifier: GPL-2.0
/* The snapshot reader's JSON against Jansson's, on a text that is spoilt at random. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "model/intern.h"
#include "snapshot/json_check.h"
#include "snapshot/json_split.h"
#include "unit.h"

#define ROUNDS 20000

static const char sound[] =
	" {\"a\" : [0, 10,-2.5e+3 ,true,false,null,[ ],{\t}],\r\n"
	"\"\\u0062c\":{\"k]\":\"x\\\"}\\\\\",\"\":[[7],\"\xc3\xa9\\ud83d\\ude00\\n\"]},\"z\":1}\n";

/* Returns a copy with no byte to spare, so that a sanitizer sees any overrun. */
static char *spoil(size_t *length)
{
	static const char letters[] = "{}[]\",:\\\n \v0019-+.eutx\x7f\xc3\xff";
	char text[sizeof(sound) + 2];

	*length = strlen(sound);
	memcpy(text, sound, *length);
	for (size_t edits = pick(3); edits; edits--) {
		size_t at = pick(*length), cut = pick(2), added = pick(2);

		memmove(text + at + added, text + at + cut, *length - at - cut);
		if (added)
			text[at] = letters[pick(sizeof(letters))];
		*length += added - cut;
	}
	if (!pick(20))
		*length = pick(*length);
	return memcpy(xcalloc(*length, 1), text, *length);
}

static void expect_same(struct json_slice slice, json_t *value)
{
	struct splitter splitter;
	struct json_members object;
	struct json_slice element;
	const char *key;
	uint64_t number;
	json_t *member;

	assert_non_null(value);
	assert_int_equal(split_object(&object, slice), json_is_object(value));
	json_object_foreach(value, key, member) {
		if (*key && !strcmp(intern(key), key))
			expect_same(member_get(&object, key), member);
	}
	assert_int_equal(split_array(&splitter, slice), json_is_array(value));
	while (json_is_array(value) && split_next(&splitter, &element))
		expect_same(element, json_array_get(value, splitter.taken - 1));
	assert_int_equal(splitter.taken, json_array_size(value));
	assert_ptr_equal(slice_text(slice), !json_is_string(value) ? NULL :
			 intern_sanitized(json_string_value(value), json_string_length(value)));
	assert_int_equal(slice_is(slice, "true"), json_is_true(value));
	if (json_is_integer(value) && *slice.start != '-') {
		assert_true(slice_number(slice, &number));
		assert_int_equal(number, json_integer_value(value));
	}
}

static void it_takes_and_reads_what_jansson_does(void **state)
{
	size_t taken = 0;

	for (int round = 0; round < ROUNDS; round++) {
		size_t length;
		char *text = spoil(&length);
		struct json_slice slice = { text, text + length };
		/* Jansson overlooks a NUL just after a number or a word. */
		json_t *value = memchr(text, 0, length) ? NULL : json_loadb(text, length, 0, NULL);

		if (!json_check(text, length) != !!value)
			print_error("%.*s\n", (int)length, text);
		assert_int_equal(!json_check(text, length), !!value);
		if (value) {
			while (is_json_space(*slice.start))
				slice.start++;
			expect_same(slice, value);
			taken++;
		}
		json_decref(value);
		free(text);
	}
	assert_in_range(taken, ROUNDS / 4, ROUNDS * 3 / 4);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(it_takes_and_reads_what_jansson_does),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
