// SPDX-License-Identifier: GPL-2.0
#include "util/moment.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "util/error.h"
#include "util/text.h"

#define MINUTE		60
#define HOUR		(60 * MINUTE)
#define DAY		(24 * HOUR)
#define MAX_SECONDS	((double)INT64_MAX / (double)NSEC_PER_SEC)
/* Stands for a time that names no zone. */
#define LOCAL		INT32_MIN

/* A date and a time of day, as far as they were given. */
struct calendar_time {
	struct tm fields;
	uint64_t fraction;
	long zone;		/* seconds east of UTC, or LOCAL */
	int summer;		/* 0 or 1 if a local zone's name says which; otherwise -1 */
	bool has_date;
};

static const char *skip_space(const char *text)
{
	return text + strspn(text, " \t\r\n");
}

/* Moves *@text past @word, if that comes next. */
static bool take_word(const char **text, const char *word)
{
	const char *start = skip_space(*text);

	if (!*word || strncasecmp(start, word, strlen(word)) ||
	    (isalpha((unsigned char)start[strlen(word)]) && isalpha((unsigned char)*word)))
		return false;
	*text = start + strlen(word);
	return true;
}

static bool take_number(const char **text, double *number)
{
	const char *start = skip_space(*text);
	size_t length = strspn(start, "0123456789.");
	char digits[TEXT_SIZE], *end;

	snprintf(digits, sizeof(digits), "%.*s", (int)MIN(length, sizeof(digits)), start);
	*number = strtod(digits, &end);
	*text = start + length;
	return length && end == digits + length;
}

static double take_unit(const char **text)
{
	static const struct {
		const char *names[5];
		double seconds;
	} units[] = {
		{ { "ms" }, 0.001 },
		{ { "s", "sec", "secs", "second", "seconds" }, 1 },
		{ { "m", "min", "mins", "minute", "minutes" }, MINUTE },
		{ { "h", "hr", "hrs", "hour", "hours" }, HOUR },
		{ { "d", "day", "days" }, DAY },
		{ { "w", "week", "weeks" }, 7 * DAY },
	};

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		for (size_t at = 0; at < ARRAY_SIZE(units[i].names) && units[i].names[at]; at++) {
			if (take_word(text, units[i].names[at]))
				return units[i].seconds;
		}
	}
	return 0;
}

/* "10m", "-1h30m", "2 days ago" or "now". */
static bool parse_ago(const char *text, uint64_t now, uint64_t *moment)
{
	double seconds = 0, number, unit;

	if (!take_word(&text, "now")) {
		take_word(&text, "-");
		do {
			if (!take_number(&text, &number))
				return false;
			unit = take_unit(&text);
			if (!unit)
				return false;
			seconds += number * unit;
		} while (isdigit((unsigned char)*skip_space(text)));
		take_word(&text, "ago");
	}
	*moment = now - (uint64_t)MIN(seconds * (double)NSEC_PER_SEC, (double)now / 2);
	return !*skip_space(text);
}

static uint64_t take_fraction(const char **text)
{
	uint64_t fraction = 0, scale = NSEC_PER_SEC;

	if ((**text == '.' || **text == ',') && isdigit((unsigned char)(*text)[1])) {
		for (++*text; isdigit((unsigned char)**text); ++*text) {
			scale /= 10;
			fraction += scale * (uint64_t)(**text - '0');
		}
	}
	return fraction;
}

static bool parse_seconds(const char *text, uint64_t *moment)
{
	char *end;

	if (!take_word(&text, "@") || !isdigit((unsigned char)*text))
		return false;
	*moment = strtoull(text, &end, 10);
	if ((double)*moment >= MAX_SECONDS)
		return false;
	text = end;
	*moment = *moment * NSEC_PER_SEC + take_fraction(&text);
	return !*skip_space(text);
}

/* Takes the first of the @count @formats that fits, and leaves *@fields alone if none does. */
static bool take_format(const char **text, const char *const *formats, size_t count,
			struct tm *fields)
{
	for (size_t i = 0; i < count; i++) {
		struct tm copy = *fields;
		const char *end = strptime(skip_space(*text), formats[i], &copy);

		if (end && !isdigit((unsigned char)*end)) {
			*fields = copy;
			*text = end;
			return true;
		}
	}
	return false;
}

static void add_days(struct tm *fields, int days)
{
	fields->tm_mday += days;
	timegm(fields);
}

static bool take_date(const char **text, struct tm *fields)
{
	static const char *const formats[] = { "%Y-%m-%d", "%Y/%m/%d", "%Y%m%d" };
	/* The journal writes dates in this way, with no year. */
	static const char *const short_form[] = { "%b %d" };
	size_t digits = strspn(skip_space(*text), "0123456789");
	struct tm today = *fields;

	if (take_word(text, "yesterday")) {
		add_days(fields, -1);
		return true;
	}
	if (take_format(text, short_form, 1, fields)) {
		fields->tm_year -= fields->tm_mon > today.tm_mon ||
				   (fields->tm_mon == today.tm_mon && fields->tm_mday > today.tm_mday);
		return true;
	}
	return take_word(text, "today") ||
	       ((digits == 4 || digits == 8) && take_format(text, formats, digits == 4 ? 2 : 3, fields));
}

static void take_zone(const char **text, struct calendar_time *time)
{
	static const char *const offset[] = { "%z" };
	struct tm fields = {};

	if (take_word(text, "UTC") || take_word(text, "GMT"))
		time->zone = 0;
	else if (take_word(text, "z") || take_format(text, offset, 1, &fields))
		time->zone = fields.tm_gmtoff;
	else if (take_word(text, tzname[0]))
		time->summer = 0;
	else if (take_word(text, tzname[1]))
		time->summer = 1;
}

/* @today gives the date if the text has none. */
static bool parse_calendar(const char *text, struct tm today, struct calendar_time *time)
{
	/* Only a time that follows a date may leave out the colons. */
	static const char *const clocks[] = {
		"%I:%M:%S %p", "%I:%M %p", "%I %p", "%H:%M:%S", "%H:%M", "%H%M%S", "%H%M",
	};

	*time = (struct calendar_time){
		.fields = { .tm_year = today.tm_year, .tm_mon = today.tm_mon, .tm_mday = today.tm_mday },
		.zone = LOCAL,
		.summer = -1,
	};
	time->has_date = take_date(&text, &time->fields);
	if (time->has_date && toupper((unsigned char)*text) == 'T')
		text++;
	if (take_format(&text, clocks, ARRAY_SIZE(clocks) - (time->has_date ? 0 : 2), &time->fields))
		time->fraction = take_fraction(&text);
	else if (!time->has_date)
		return false;
	take_zone(&text, time);
	return !*skip_space(text);
}

static bool same_reading(const struct tm *a, const struct tm *b)
{
	return a->tm_mon == b->tm_mon && a->tm_mday == b->tm_mday && a->tm_hour == b->tm_hour &&
	       a->tm_min == b->tm_min;
}

/* Returns how many moments have this date and time, which may be 0 or 2 as the clocks change. */
static int to_moment(const struct calendar_time *time, uint64_t *moment)
{
	time_t seconds = 0;
	int found = 0;

	for (int summer = 0; summer < (time->zone == LOCAL ? 2 : 1); summer++) {
		struct tm fields = time->fields;
		time_t each;

		fields.tm_isdst = summer;
		each = time->zone == LOCAL ? mktime(&fields) : timegm(&fields) - time->zone;
		if (same_reading(&fields, &time->fields) && fields.tm_isdst == summer &&
		    time->summer != !summer) {
			seconds = each;
			found++;
		}
	}
	*moment = (uint64_t)MIN(MAX((double)seconds, 0), MAX_SECONDS - 1) * NSEC_PER_SEC + time->fraction;
	return found;
}

/*
 * A time of day with no date is the first one from @near on if @forwards, and otherwise the last
 * one up to it.
 */
static int parse_moment(const char *text, uint64_t now, uint64_t near, bool forwards,
			uint64_t *moment)
{
	time_t seconds = (time_t)(now / NSEC_PER_SEC);
	int step = forwards ? 1 : -1, found;
	struct calendar_time time;
	struct tm day;

	if (parse_seconds(text, moment) || parse_ago(text, now, moment))
		return 0;
	tzset();
	if (!parse_calendar(text, *localtime_r(&seconds, &day), &time))
		return fail("'%s' is not a time; try 10m, 03:12, 'yesterday 23:00', 2024-05-01T03:12Z or @SECONDS",
			    text);
	if (!time.has_date) {
		seconds = (time_t)(near / NSEC_PER_SEC);
		parse_calendar(text, *localtime_r(&seconds, &day), &time);
		/* In another zone, it may be a day earlier or later. */
		add_days(&time.fields, -step);
		for (int tries = 0; tries < 4 && (!to_moment(&time, moment) ||
						  (forwards ? *moment < near : *moment > near)); tries++)
			add_days(&time.fields, step);
	}
	found = to_moment(&time, moment);
	if (found > 1)
		return fail("'%s' happened twice, as the clocks went back; add %s or %s", text,
			    tzname[1], tzname[0]);
	return found ? 0 : fail("there was no such time as '%s'", text);
}

int time_range_parse(struct time_range *range, const char *since, const char *until, uint64_t now)
{
	char text[TEXT_SIZE];

	*range = (struct time_range){ 0, UINT64_MAX };
	if (since && parse_moment(since, now, now, false, &range->since))
		return -1;
	if (until && parse_moment(until, now, since ? range->since : now, since, &range->until))
		return -1;
	if (range->until < range->since)
		return fail("the period ends before it begins, at %s UTC", text_date(text, range->since));
	return 0;
}
