// SPDX-License-Identifier: GPL-2.0
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "model/intern.h"
#include "snapshot/json_check.h"
#include "snapshot/json_split.h"

/* Within brackets, no other character matters. */
static const bool nests[256] = {
	['"'] = true, ['['] = true, [']'] = true, ['{'] = true, ['}'] = true,
};

static size_t length_of(struct piece piece)
{
	return (size_t)(piece.end - piece.start);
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

bool split_array(struct splitter *splitter, struct piece text)
{
	*splitter = (struct splitter){ .at = text.start };
	return *text.start == '[';
}

/* In an object, it gives keys and values in turn. */
bool split_next(struct splitter *splitter, struct piece *value)
{
	const char *start = splitter->at;

	if (*start != ']' && *start != '}')
		start = skip_space(start + 1);
	if (*start == ']' || *start == '}')
		return false;
	*value = (struct piece){ start, value_end(start) };
	splitter->at = skip_space(value->end);
	splitter->taken++;
	return true;
}

bool split_object(struct object *object, struct piece text)
{
	struct splitter splitter = { .at = text.start };
	struct piece key;

	object->count = 0;
	if (*text.start != '{')
		return false;
	while (split_next(&splitter, &key)) {
		if (object->count == MAX_MEMBERS)
			return false;
		object->keys[object->count] = piece_content(key);
		split_next(&splitter, &object->values[object->count++]);
	}
	return true;
}

static bool holds_word(struct piece piece, const char *word, size_t length)
{
	return length_of(piece) == length && *piece.start == *word &&
	       !memcmp(piece.start, word, length);
}

struct piece object_get(const struct object *object, const char *key)
{
	size_t length = strlen(key);

	/* As with other readers of JSON, the last of a repeated key wins. */
	for (size_t i = object->count; i--;) {
		if (holds_word(object->keys[i], key, length))
			return object->values[i];
	}
	return (struct piece){};
}

bool piece_is(struct piece piece, const char *literal)
{
	return piece.start && holds_word(piece, literal, strlen(literal));
}

struct piece piece_content(struct piece piece)
{
	const char *text;
	json_t *string;

	if (!piece.start || *piece.start != '"' || length_of(piece) > MAX_STRING + 2)
		return (struct piece){};
	if (!memchr(piece.start, '\\', length_of(piece)))
		return (struct piece){ piece.start + 1, piece.end - 1 };
	string = allocated(json_loadb(piece.start, length_of(piece), JSON_DECODE_ANY, NULL));
	text = intern_inert(json_string_value(string), json_string_length(string));
	json_decref(string);
	return (struct piece){ text, text + strlen(text) };
}

const char *piece_text(struct piece piece)
{
	struct piece content = piece_content(piece);

	return content.start ? intern_inert(content.start, length_of(content)) : NULL;
}

bool piece_number(struct piece piece, uint64_t *number)
{
	*number = 0;
	/* Nineteen digits cannot overflow. */
	if (!length_of(piece) || length_of(piece) > 19)
		return false;
	for (const char *at = piece.start; at < piece.end; at++) {
		if (*at < '0' || *at > '9')
			return false;
		*number = *number * 10 + (uint64_t)(*at - '0');
	}
	return *number <= INT64_MAX;
}

bool piece_hex(struct piece piece, uint64_t *number)
{
	struct piece digits = piece_content(piece);
	char *end;

	if (!digits.start || length_of(digits) > strlen("0xffffffffffffffff") ||
	    strncmp(digits.start, "0x", 2) != 0)
		return false;
	*number = strtoull(digits.start, &end, 16);
	return end == digits.end;
}
