/* SPDX-License-Identifier: GPL-2.0 */
/* Escapes sanitized text for a format's own syntax. Different texts never come out the same. */
#ifndef LOCKMON_FORMAT_QUOTE_H
#define LOCKMON_FORMAT_QUOTE_H

#include <stdio.h>

/**
 * struct quoting - the bytes that a format must escape
 * @special: the bytes to replace. If any of them becomes "\xNN", end the list with a
 *	backslash. A literal backslash is then escaped wherever it could be mistaken for such
 *	an escape.
 * @replacements: the replacement for each byte of @special, or NULL for "\xNN"
 * @leading: bytes that become "\xNN" only at the start of the text; may be NULL
 */
struct quoting {
	const char *special;
	const char *replacements[4];
	const char *leading;
};

void put_quoted(FILE *out, const char *text, const struct quoting *quoting);

#endif
