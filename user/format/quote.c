// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "format/quote.h"
#include "util/util.h"

static bool starts_with_escape_of(const char *text, const char *bytes)
{
	char escape[sizeof("\\xNN")];

	for (; *text == '\\' && *bytes; bytes++) {
		snprintf(escape, sizeof(escape), "\\x%02x", (unsigned char)*bytes);
		if (*bytes != '\\' && !strncmp(text, escape, sizeof(escape) - 1))
			return true;
	}
	return false;
}

void put_quoted(FILE *out, const char *text, const struct quoting *quoting)
{
	const char *special = quoting->special, *leading = quoting->leading ?: "";

	if (strspn(text, leading) || starts_with_escape_of(text, leading))
		fprintf(out, "\\x%02x", *text++);
	for (;; text++) {
		size_t plain = strcspn(text, special);
		const char *replacement;

		fwrite(text, 1, plain, out);
		text += plain;
		if (!*text)
			return;
		replacement = quoting->replacements[strchr(special, *text) - special];
		if (replacement)
			fputs(replacement, out);
		else if (*text != '\\' || starts_with_escape_of(text, special))
			fprintf(out, "\\x%02x", *text);
		else
			putc(*text, out);
	}
}
