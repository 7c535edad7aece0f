// SPDX-License-Identifier: GPL-2.0
#include "model/threshold.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/error.h"
#include "util/parse.h"

enum { TERM_BAD, TERM_SHARE, TERM_RATE };

static int parse_term(struct threshold *threshold, const char *term)
{
	char *unit;
	double number = strtod(term, &unit);
	uint64_t ns;

	if (unit == term || !isfinite(number) || number < 0)
		return TERM_BAD;
	if (keyword_is(unit, "%")) {
		threshold->share = number / 100;
		return TERM_SHARE;
	}
	/* A bare number could be a share or a time, or the first half of "0,5%". */
	if (parse_duration(term, 0, &ns))
		return TERM_BAD;
	threshold->rate = (double)ns;
	return TERM_RATE;
}

int threshold_parse(struct threshold *threshold, const char *text)
{
	char *copy, *rest;
	int seen = 0, term;

	*threshold = (struct threshold){ .text = text };
	if (keyword_is(text, "0"))
		return 0;
	copy = xstrdup(text);
	rest = copy;
	do {
		term = parse_term(threshold, strsep(&rest, ","));
		term = seen & term ? TERM_BAD : term;
		seen |= term;
	} while (rest && term != TERM_BAD);
	free(copy);
	if (term == TERM_BAD)
		return fail("cannot read '%s': give a percentage (10%%), a time for each second (5ms), or one of each (10%%,5ms), and write decimals with a point (0.5%%)",
			    text);
	return 0;
}
