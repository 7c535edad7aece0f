// SPDX-License-Identifier: GPL-2.0
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "format/json_split.h"
#include "model/error.h"
#include "model/intern.h"

/* The characters that give a text its structure. */
static const bool structural[256] = {
	['"'] = true, [','] = true, [':'] = true,
	['['] = true, [']'] = true, ['{'] = true, ['}'] = true,
};

static bool is_space(char letter)
{
	return letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t';
}

static size_t length_of(struct piece piece)
{
	return (size_t)(piece.end - piece.start);
}

static int cut_short(void)
{
	return fail("the file is truncated");
}

/* Returns the next character, or -1 at the end. */
static int peek(struct piece *rest)
{
	while (rest->start < rest->end && is_space(*rest->start))
		rest->start++;
	return rest->start < rest->end ? (unsigned char)*rest->start : -1;
}

static int expect(struct piece *rest, char wanted)
{
	if (peek(rest) < 0)
		return cut_short();
	return *rest->start++ == wanted ? 0 : fail("bad JSON: '%c' expected", wanted);
}

/* Returns the closing quote, or @end. */
static const char *string_end(const char *quote, const char *end)
{
	const char *at = quote + 1;

	for (; at < end && *at != '"'; at++) {
		if (*at == '\\' && at + 1 < end)
			at++;
	}
	return at;
}

/* Finds the end of a value by its brackets and quotes alone. */
static const char *value_end(const char *at, const char *end)
{
	size_t depth = 0;

	for (; at < end; at++) {
		if (!structural[(unsigned char)*at])
			continue;
		if (*at == '"') {
			at = string_end(at, end);
			if (at == end)
				break;
		} else if (*at == '[' || *at == '{') {
			depth++;
		} else if (!depth) {
			break;
		} else if (*at == ']' || *at == '}') {
			depth--;
		}
	}
	return at;
}

static int take_value(struct piece *rest, struct piece *value)
{
	peek(rest);
	*value = (struct piece){ rest->start, value_end(rest->start, rest->end) };
	rest->start = value->end;
	if (rest->start == rest->end)
		return cut_short();
	while (value->end > value->start && is_space(value->end[-1]))
		value->end--;
	return length_of(*value) ? 0 : fail("bad JSON: a value expected");
}

int split_array(struct splitter *splitter, struct piece text)
{
	*splitter = (struct splitter){ .rest = text, .closer = ']' };
	return expect(&splitter->rest, '[');
}

int split_next(struct splitter *splitter, struct piece *value)
{
	struct piece *rest = &splitter->rest;

	if (peek(rest) == splitter->closer) {
		rest->start++;
		return peek(rest) < 0 ? 0 : fail("bad JSON: more text follows the end");
	}
	if (splitter->taken++ && expect(rest, ','))
		return -1;
	return take_value(rest, value) ? -1 : 1;
}

static bool is_quoted(struct piece piece)
{
	return length_of(piece) >= 2 && *piece.start == '"' &&
	       string_end(piece.start, piece.end) == piece.end - 1;
}

int split_object(struct object *object, struct piece text)
{
	struct splitter splitter = { .rest = text, .closer = '}' };
	struct piece key;
	int more;

	object->count = 0;
	if (expect(&splitter.rest, '{'))
		return -1;
	while ((more = split_next(&splitter, &key)) > 0) {
		if (!is_quoted(key))
			return fail("bad JSON: a key expected");
		if (object->count == MAX_MEMBERS)
			return fail("an object has more than the limit of %d keys", MAX_MEMBERS);
		if (expect(&splitter.rest, ':') ||
		    take_value(&splitter.rest, &object->values[object->count]))
			return -1;
		object->keys[object->count++] = key;
	}
	return more;
}

static bool holds_word(struct piece piece, const char *word, size_t length)
{
	return length_of(piece) == length + 2 && piece.start[1] == *word &&
	       !memcmp(piece.start + 1, word, length);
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
	return length_of(piece) == strlen(literal) && !memcmp(piece.start, literal, length_of(piece));
}

bool piece_is_string(struct piece piece, const char *word)
{
	return holds_word(piece, word, strlen(word)) && is_quoted(piece);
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
	char *end;

	if (!is_quoted(piece) || length_of(piece) > sizeof("0xffffffffffffffff") + 1 ||
	    strncmp(piece.start, "\"0x", 3) != 0)
		return false;
	*number = strtoull(piece.start + 1, &end, 16);
	return end == piece.end - 1;
}

const char *piece_text(struct piece piece)
{
	const char *text = NULL;
	json_t *string;

	if (length_of(piece) > MAX_STRING + 2 || !is_quoted(piece))
		return NULL;
	if (!memchr(piece.start, '\\', length_of(piece)))
		return intern_inert(piece.start + 1, length_of(piece) - 2);
	string = json_loadb(piece.start, length_of(piece), JSON_DECODE_ANY, NULL);
	if (string)
		text = intern_inert(json_string_value(string), json_string_length(string));
	json_decref(string);
	return text;
}
