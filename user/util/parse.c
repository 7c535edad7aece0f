// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "util/error.h"
#include "util/parse.h"
#include "util/text.h"

static int normalise(char letter)
{
	return letter == '_' ? '-' : tolower((unsigned char)letter);
}

static const char *skip_space(const char *text)
{
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

bool keyword_is(const char *typed, const char *keyword)
{
	for (typed = skip_space(typed); *keyword; typed++, keyword++) {
		if (normalise(*typed) != normalise(*keyword))
			return false;
	}
	return !*skip_space(typed);
}

int parse_number(const char *text, uint64_t min, uint64_t max, uint64_t *value)
{
	const char *digits = skip_space(text);
	char *end;

	errno = 0;
	*value = strtoull(digits, &end, 10);
	if (!isdigit((unsigned char)*digits) || *skip_space(end))
		return fail("'%s' is not a whole number", text);
	if (errno || *value < min || *value > max)
		return fail("%s is not between %" PRIu64 " and %" PRIu64, text, min, max);
	return 0;
}

int parse_duration(const char *text, uint64_t bare_ns, uint64_t *ns)
{
	const char *digits = skip_space(text);
	char *end;
	double value = strtod(digits, &end);
	uint64_t scale = *skip_space(end) ? 0 : bare_ns;

	for (size_t i = 0; i < TIME_UNITS; i++) {
		if (keyword_is(end, time_units[i].name))
			scale = time_units[i].ns;
	}
	if (keyword_is(end, "m"))
		scale = 60 * NSEC_PER_SEC;
	if (!scale || end == digits || end != digits + strspn(digits, "0123456789."))
		return fail("'%s' is not a time, such as 1.5s; units are ns, us, ms, s, min and h",
			    text);
	value = value * (double)scale + 0.5;
	if (value > (double)(INT64_MAX / 2))
		return fail("'%s' is too long a time", text);
	*ns = (uint64_t)value;
	return 0;
}

int parse_size(const char *text, uint64_t *bytes)
{
	static const char units[] = "kmgt";
	const char *digits = skip_space(text), *rest, *unit;
	char *end;
	double value = strtod(digits, &end);

	rest = skip_space(end);
	unit = *rest ? strchr(units, normalise(*rest)) : NULL;
	if (unit) {
		value *= (double)(UINT64_C(1024) << 10 * (unit - units));
		rest++;
	}
	if (end == digits || end != digits + strspn(digits, "0123456789.") ||
	    value > (double)(INT64_MAX / 2) ||
	    !(keyword_is(rest, "") || keyword_is(rest, "b") || (unit && keyword_is(rest, "ib"))))
		return fail("'%s' is not a size, such as 256M; units are K, M, G and T", text);
	*bytes = (uint64_t)value;
	return 0;
}
