// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "util/text.h"

const struct time_unit time_units[TIME_UNITS] = {
	{ "h", 3600 * NSEC_PER_SEC },
	{ "min", 60 * NSEC_PER_SEC },
	{ "s", NSEC_PER_SEC },
	{ "ms", NSEC_PER_MSEC },
	{ "us", NSEC_PER_USEC },
	{ "ns", 1 },
};

/*
 * Returns the length of the UTF-8 character at @text, or 0 if it is none. The C
 * library would need a locale for this, which a small host may not have.
 */
static size_t decode(const char *text, size_t left, uint32_t *code)
{
	static const uint32_t lowest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	unsigned char lead = (unsigned char)*text;
	size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;

	*code = lead;
	if (lead < 0x80)
		return 1;
	if (lead < 0xc0 || lead > 0xf4 || length > left)
		return 0;
	*code &= 0x7fU >> length;
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (text[i] & 0x3f);
	}
	return *code >= lowest[length] && *code <= 0x10ffff ? length : 0;
}

/* Rejects control characters, direction marks, line breaks, surrogates and what XML forbids. */
static bool is_harmless(uint32_t code)
{
	if (code < 0xa0)
		return code >= 0x20 && code < 0x7f;
	return code != 0x61c && !(code >= 0x200b && code <= 0x200f) &&
	       !(code >= 0x2028 && code <= 0x202e) && !(code >= 0x2060 && code <= 0x206f) &&
	       !(code >= 0xd800 && code <= 0xdfff) && code != 0xfeff && (code & 0xfffe) != 0xfffe;
}

static size_t harmless_length(const char *text, size_t left)
{
	uint32_t code;
	size_t length = decode(text, left, &code);

	return length && is_harmless(code) ? length : 0;
}

/*
 * Whether @text starts with an escape that text_escape() could have written. Others, such
 * as systemd's "\x2d", are unambiguous and can stay.
 */
static bool mimics_escape(const char *text, size_t left)
{
	unsigned long byte;

	if (left < 4 || text[0] != '\\' || text[1] != 'x' ||
	    !isxdigit((unsigned char)text[2]) || !isxdigit((unsigned char)text[3]))
		return false;
	byte = strtoul((char[]){ text[2], text[3], '\0' }, NULL, 16);
	return byte < 0x20 || byte >= 0x7f || byte == '\\';
}

char *text_escape(const char *bytes, size_t length)
{
	char *text = xcalloc(length + 1, 4);
	char *end = text;

	for (size_t at = 0; at < length;) {
		size_t run = harmless_length(bytes + at, length - at);

		if (run && !mimics_escape(bytes + at, length - at)) {
			end = mempcpy(end, bytes + at, run);
			at += run;
		} else {
			end += snprintf(end, 5, "\\x%02x", (unsigned char)bytes[at++]);
		}
	}
	return text;
}

bool text_is_sanitized(const char *bytes, size_t length)
{
	size_t run = 1;

	for (size_t at = 0; at < length && run; at += run)
		run = bytes[at] >= ' ' && bytes[at] <= '~' ? 1 :
		      harmless_length(bytes + at, length - at);
	return run;
}

/* East Asian scripts and emoji. */
static bool is_wide(uint32_t code)
{
	return (code >= 0x1100 && code <= 0x115f) || (code >= 0x2e80 && code <= 0xa4cf) ||
	       (code >= 0xac00 && code <= 0xd7a3) || (code >= 0xff01 && code <= 0xff60) ||
	       code >= 0x1f300;
}

size_t text_width(const char *text)
{
	size_t left = strlen(text), width = 0;

	while (left) {
		uint32_t code;
		size_t length = decode(text, left, &code);

		length += !length;
		width += is_wide(code) ? 2 : 1;
		text += length;
		left -= length;
	}
	return width;
}

const char *text_duration(char buffer[TEXT_SIZE], uint64_t ns)
{
	const struct time_unit *unit = time_units;

	while (unit->ns > 1 && unit->ns > ns)
		unit++;
	/* Single precision, so that the last digit is the one that perf prints. */
	if (unit->ns > 1)
		snprintf(buffer, TEXT_SIZE, "%.2f %s", (float)ns / (float)unit->ns, unit->name);
	else
		snprintf(buffer, TEXT_SIZE, "%" PRIu64 " ns", ns);
	return buffer;
}

const char *text_exact_duration(char buffer[TEXT_SIZE], uint64_t ns)
{
	const struct time_unit *unit = time_units;

	while (ns % unit->ns)
		unit++;
	snprintf(buffer, TEXT_SIZE, "%" PRIu64 "%s", ns / unit->ns, unit->name);
	return buffer;
}

const char *text_date(char buffer[TEXT_SIZE], uint64_t ns)
{
	time_t seconds = (time_t)(ns / NSEC_PER_SEC);
	struct tm utc;

	strftime(buffer, TEXT_SIZE, "%F %T", gmtime_r(&seconds, &utc));
	return buffer;
}

const char *text_timestamp(char buffer[TEXT_SIZE], uint64_t ns)
{
	time_t seconds = (time_t)(ns / NSEC_PER_SEC);
	struct tm utc;
	size_t length = strftime(buffer, TEXT_SIZE, "%FT%T", gmtime_r(&seconds, &utc));

	snprintf(buffer + length, TEXT_SIZE - length, ".%06" PRIu64 "Z",
		 ns % NSEC_PER_SEC / NSEC_PER_USEC);
	return buffer;
}

const char *text_local_time(char buffer[TEXT_SIZE], uint64_t ns)
{
	time_t seconds = (time_t)(ns / NSEC_PER_SEC);
	struct tm fields;
	size_t length = strftime(buffer, TEXT_SIZE, "%F %T", localtime_r(&seconds, &fields));

	snprintf(buffer + length, TEXT_SIZE - length, ".%03u %s",
		 (unsigned int)(ns % NSEC_PER_SEC / NSEC_PER_MSEC), fields.tm_zone);
	return buffer;
}
