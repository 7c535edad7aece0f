// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/util.h"

void *allocated(void *memory)
{
	if (!memory) {
		fputs("lockmon: out of memory\n", stderr);
		exit(EXIT_FAILURE);
	}
	return memory;
}

void *xcalloc(size_t count, size_t size)
{
	return allocated(calloc(count ? count : 1, size));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return allocated(reallocarray(old, count ? count : 1, size));
}

FILE *xmemstream(char **text, size_t *size)
{
	return allocated(open_memstream(text, size));
}

char *xstrdup(const char *text)
{
	return allocated(strdup(text));
}

char *xvasprintf(const char *format, va_list args)
{
	char *text;

	return allocated(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	return text;
}

char *join(char *list, const char *separator, const char *item)
{
	char *joined = xasprintf("%s%s%s", list ? list : "", list ? separator : "", item);

	free(list);
	return joined;
}

void *grow(void *array, size_t count, size_t size)
{
	/* The capacity is always the count rounded up to a power of two. */
	if (count & (count - 1))
		return array;
	return xreallocarray(array, count ? 2 * count : 1, size);
}
