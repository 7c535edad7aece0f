// SPDX-License-Identifier: GPL-2.0
/* This checks structure, plain ASCII strings and integers. Other values are passed to Jansson. */
#include <ctype.h>
#include <jansson.h>

#include "snapshot/json_check.h"
#include "util/error.h"

struct scan {
	const char *start;
	const char *at;
	const char *end;
};

static int refuse(const struct scan *scan, const char *fault)
{
	size_t line = 1, column = 1;

	if (scan->at == scan->end)
		return fail("the file is truncated");
	for (const char *at = scan->start; at < scan->at; at++) {
		line += *at == '\n';
		column = *at == '\n' ? 1 : column + 1;
	}
	return fail("bad JSON at line %zu, column %zu: %s", line, column, fault);
}

/* Returns the next character that is not space, or NUL at the end. */
static char peek(struct scan *scan)
{
	for (; scan->at < scan->end; scan->at++) {
		if (!is_json_space(*scan->at))
			return *scan->at;
	}
	return '\0';
}

static bool take(struct scan *scan, char wanted)
{
	bool found = peek(scan) == wanted;

	scan->at += found;
	return found;
}

/* Moves past the scalar that ends at @after. Unless it is @plain, Jansson validates it. */
static int take_scalar(struct scan *scan, const char *after, bool plain)
{
	json_error_t error;
	json_t *value;

	if (!plain && after < scan->end) {
		value = json_loadb(scan->at, after - scan->at,
				   JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, &error);
		if (!value)
			return refuse(scan, after == scan->at ? "a value expected" : error.text);
		json_decref(value);
	}
	scan->at = after;
	return 0;
}

static int check_string(struct scan *scan)
{
	const char *at = scan->at + 1;
	bool plain = true;

	for (; at < scan->end && *at != '"'; at++) {
		if (*at >= ' ' && *at <= '~' && *at != '\\')
			continue;
		plain = false;
		at += *at == '\\' && at + 1 < scan->end;
	}
	return take_scalar(scan, at + (at < scan->end), plain);
}

/* A number, true, false or null. */
static int check_word(struct scan *scan)
{
	const char *at = scan->at, *digits_end;

	while (at < scan->end && *at >= '0' && *at <= '9')
		at++;
	digits_end = at;
	while (at < scan->end &&
	       (isalnum((unsigned char)*at) || *at == '.' || *at == '+' || *at == '-'))
		at++;
	return take_scalar(scan, at, at == digits_end && at > scan->at &&
			   (*scan->at != '0' || at == scan->at + 1));
}

static int check_key(struct scan *scan)
{
	if (peek(scan) != '"')
		return refuse(scan, "a key expected");
	if (check_string(scan))
		return -1;
	return take(scan, ':') ? 0 : refuse(scan, "':' expected");
}

static int check_value(struct scan *scan, unsigned int depth)
{
	char first = peek(scan), closer = first == '{' ? '}' : ']';

	if (first == '"')
		return check_string(scan);
	if (first != '{' && first != '[')
		return check_word(scan);
	if (depth == MAX_NESTING)
		return fail("values are nested deeper than the limit of %d", MAX_NESTING);
	scan->at++;
	if (take(scan, closer))
		return 0;
	do {
		if ((first == '{' && check_key(scan)) || check_value(scan, depth + 1))
			return -1;
	} while (take(scan, ','));
	return take(scan, closer) ? 0 : refuse(scan, "',' or a closing bracket expected");
}

int json_check(const char *text, size_t length)
{
	struct scan scan = { text, text, text + length };

	if (peek(&scan) != '{' && peek(&scan) != '[')
		return refuse(&scan, "'{' or '[' expected");
	if (check_value(&scan, 0))
		return -1;
	peek(&scan);
	return scan.at == scan.end ? 0 : refuse(&scan, "more text follows the end");
}
