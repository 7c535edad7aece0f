// SPDX-License-Identifier: GPL-2.0
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "model/intern.h"
#include "snapshot/json_check.h"
#include "snapshot/json_split.h"

/* The only characters that matter when looking for a closing bracket. */
static const bool nests[256] = {
	['"'] = true, ['['] = true, [']'] = true, ['{'] = true, ['}'] = true,
};

static size_t length_of(struct json_slice slice)
{
	return (size_t)(slice.end - slice.start);
}

static const char *closing_quote(const char *at)
{
	while (*++at != '"')
		at += *at == '\\';
	return at;
}

static const char *closing_bracket(const char *at)
{
	for (size_t depth = 1; depth;) {
		while (!nests[(unsigned char)*++at])
			;
		if (*at == '"')
			at = closing_quote(at);
		else if (*at == '[' || *at == '{')
			depth++;
		else
			depth--;
	}
	return at;
}

static const char *skip_space(const char *at)
{
	while (is_json_space(*at))
		at++;
	return at;
}

static const char *value_end(const char *at)
{
	if (*at == '"')
		return closing_quote(at) + 1;
	if (*at == '[' || *at == '{')
		return closing_bracket(at) + 1;
	while (*at > ' ' && *at != ',' && *at != ']' && *at != '}')
		at++;
	return at;
}

bool split_array(struct splitter *splitter, struct json_slice text)
{
	*splitter = (struct splitter){ .at = text.start };
	return *text.start == '[';
}

/* In an object, it gives keys and values in turn. */
bool split_next(struct splitter *splitter, struct json_slice *value)
{
	const char *start = splitter->at;

	if (*start != ']' && *start != '}')
		start = skip_space(start + 1);
	if (*start == ']' || *start == '}')
		return false;
	*value = (struct json_slice){ start, value_end(start) };
	splitter->at = skip_space(value->end);
	splitter->taken++;
	return true;
}

bool split_object(struct json_members *object, struct json_slice text)
{
	struct splitter splitter = { .at = text.start };
	struct json_slice key;

	object->count = 0;
	object->used = 0;
	if (*text.start != '{')
		return false;
	while (split_next(&splitter, &key)) {
		if (object->count == MAX_MEMBERS)
			return false;
		object->keys[object->count] = slice_content(key);
		split_next(&splitter, &object->values[object->count++]);
	}
	return true;
}

static bool holds_word(struct json_slice slice, const char *word, size_t length)
{
	return length_of(slice) == length && *slice.start == *word &&
	       !memcmp(slice.start, word, length);
}

struct json_slice member_get(struct json_members *object, const char *key)
{
	size_t length = strlen(key);

	/* As with other readers of JSON, the last of a repeated key wins. */
	for (size_t i = object->count; i--;) {
		if (holds_word(object->keys[i], key, length)) {
			object->used |= UINT64_C(1) << i;
			return object->values[i];
		}
	}
	return (struct json_slice){};
}

static bool is_repeated_later(const struct json_members *object, size_t at)
{
	struct json_slice key = object->keys[at];

	while (++at < object->count) {
		if (length_of(key) && holds_word(object->keys[at], key.start, length_of(key)))
			return true;
	}
	return false;
}

struct json_slice member_next_unused(struct json_members *object, size_t *at)
{
	while (*at < object->count) {
		size_t i = (*at)++;

		if (!(object->used >> i & 1) && object->keys[i].start &&
		    !is_repeated_later(object, i))
			return object->keys[i];
	}
	return (struct json_slice){};
}

bool slice_is(struct json_slice slice, const char *literal)
{
	return slice.start && holds_word(slice, literal, strlen(literal));
}

struct json_slice slice_content(struct json_slice slice)
{
	const char *text;
	json_t *string;

	if (!slice.start || *slice.start != '"' || length_of(slice) > MAX_STRING + 2)
		return (struct json_slice){};
	if (!memchr(slice.start, '\\', length_of(slice)))
		return (struct json_slice){ slice.start + 1, slice.end - 1 };
	string = allocated(json_loadb(slice.start, length_of(slice), JSON_DECODE_ANY, NULL));
	text = intern_sanitized(json_string_value(string), json_string_length(string));
	json_decref(string);
	return (struct json_slice){ text, text + strlen(text) };
}

const char *slice_text(struct json_slice slice)
{
	struct json_slice content = slice_content(slice);

	return content.start ? intern_sanitized(content.start, length_of(content)) : NULL;
}

bool slice_number(struct json_slice slice, uint64_t *number)
{
	*number = 0;
	/* Nineteen digits cannot overflow. */
	if (!length_of(slice) || length_of(slice) > 19)
		return false;
	for (const char *at = slice.start; at < slice.end; at++) {
		if (*at < '0' || *at > '9')
			return false;
		*number = *number * 10 + (uint64_t)(*at - '0');
	}
	return *number <= INT64_MAX;
}

bool slice_hex(struct json_slice slice, uint64_t *number)
{
	struct json_slice digits = slice_content(slice);
	char *end;

	if (!digits.start || length_of(digits) > strlen("0xffffffffffffffff") ||
	    strncmp(digits.start, "0x", 2) != 0)
		return false;
	*number = strtoull(digits.start, &end, 16);
	return end == digits.end;
}
