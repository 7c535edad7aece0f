// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/error.h"
#include "util/text.h"

static char *last_error;
static bool silenced;

/* Sanitizes each line, because messages quote names and the contents of files. */
static __printf(1, 0) char *compose(const char *format, va_list args)
{
	char *raw = xvasprintf(format, args);
	char *message = NULL, *rest = raw;

	while (rest) {
		const char *line = strsep(&rest, "\n");
		size_t length = strlen(line);
		char *sanitized = text_is_sanitized(line, length) ? xstrdup(line) :
							    text_escape(line, length);

		message = join(message, "\n", sanitized);
		free(sanitized);
	}
	free(raw);
	return message;
}

int fail(const char *format, ...)
{
	int cause = errno;
	va_list args;
	char *message;

	va_start(args, format);
	message = compose(format, args);
	va_end(args);
	free(last_error);
	last_error = message;
	errno = cause;
	return -1;
}

const char *error_message(void)
{
	return last_error ? last_error : "";
}

void notice(const char *format, ...)
{
	va_list args;
	char *message;

	if (silenced)
		return;
	va_start(args, format);
	message = compose(format, args);
	va_end(args);
	fprintf(stderr, "lockmon: %s\n", message);
	free(message);
}

void notices_silence(bool silent)
{
	silenced = silent;
}
