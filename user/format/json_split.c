// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "format/json_split.h"
#include "model/error.h"

static int cut_short(void)
{
	return fail("the file is truncated");
}

/* Returns the next character, or -1 at the end. */
static int peek(struct piece *rest)
{
	while (rest->start < rest->end && isspace((unsigned char)*rest->start))
		rest->start++;
	return rest->start < rest->end ? (unsigned char)*rest->start : -1;
}

static int expect(struct piece *rest, char wanted)
{
	if (peek(rest) < 0)
		return cut_short();
	return *rest->start++ == wanted ? 0 : fail("bad JSON: '%c' expected", wanted);
}

/* Finds the end of a value by its brackets and quotes alone. */
static int take_value(struct piece *rest, struct piece *value)
{
	size_t depth = 0;

	peek(rest);
	for (const char *at = rest->start; at < rest->end; at++) {
		switch (*at) {
		case '"':
			while (++at < rest->end && *at != '"')
				at += *at == '\\' && at + 1 < rest->end;
			if (at == rest->end)
				return cut_short();
			continue;
		case '[':
		case '{':
			depth++;
			continue;
		case ']':
		case '}':
			if (!depth)
				break;
			depth--;
			continue;
		case ',':
		case ':':
			if (!depth)
				break;
			continue;
		default:
			continue;
		}
		*value = (struct piece){ rest->start, at };
		rest->start = at;
		return 0;
	}
	return cut_short();
}

int split_begin(struct splitter *splitter, struct piece text, char opener)
{
	*splitter = (struct splitter){ .rest = text, .closer = opener == '{' ? '}' : ']' };
	return expect(&splitter->rest, opener);
}

int split_next(struct splitter *splitter, struct piece *key, struct piece *value)
{
	struct piece *rest = &splitter->rest;

	if (peek(rest) == splitter->closer) {
		rest->start++;
		return peek(rest) < 0 ? 0 : fail("bad JSON: more text follows the end");
	}
	if (splitter->taken++ && expect(rest, ','))
		return -1;
	if (key && (take_value(rest, key) || expect(rest, ':')))
		return -1;
	return take_value(rest, value) ? -1 : 1;
}

json_t *piece_parse(struct piece piece)
{
	json_error_t error;
	json_t *value;

	if (piece.end - piece.start > PIECE_MAX_BYTES) {
		fail("an entry is larger than the limit of %ld MiB", PIECE_MAX_BYTES >> 20);
		return NULL;
	}
	value = json_loadb(piece.start, (size_t)(piece.end - piece.start), JSON_DECODE_ANY, &error);
	if (!value)
		fail("bad JSON: %s", error.text);
	return value;
}
