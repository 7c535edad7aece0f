/* SPDX-License-Identifier: GPL-2.0 */
/* Inert text, quoted for a format's own syntax. Different texts stay different. */
#ifndef LOCKMON_FORMAT_QUOTE_H
#define LOCKMON_FORMAT_QUOTE_H

#include <stdio.h>

/**
 * struct quoting - what a format cannot take as it is
 * @special: bytes to replace. If any is to read "\xNN", end this with a
 *	backslash, which is then escaped wherever it would pass for one of those.
 * @stand_ins: for each of @special in turn; NULL for "\xNN"
 * @leading: bytes that read "\xNN" if the text starts with one; may be NULL
 */
struct quoting {
	const char *special;
	const char *stand_ins[4];
	const char *leading;
};

void put_quoted(FILE *out, const char *text, const struct quoting *quoting);

#endif
