/* SPDX-License-Identifier: GPL-2.0 */
/* Helpers that every layer uses. Code outside ustack/ runs on one thread, and takes no locks. */
#ifndef LOCKMON_UTIL_UTIL_H
#define LOCKMON_UTIL_UTIL_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/param.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define BIT(n)			(1U << (n))
#define __printf(string, first)	__attribute__((__format__(__printf__, string, first)))

#define NSEC_PER_USEC	UINT64_C(1000)
#define NSEC_PER_MSEC	UINT64_C(1000000)
#define NSEC_PER_SEC	UINT64_C(1000000000)

static inline double fraction(uint64_t part, uint64_t whole)
{
	return whole ? (double)part / (double)whole : 0;
}

static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

/* These end the program when memory runs out. */
void *allocated(void *memory);
void *xcalloc(size_t count, size_t size);
void *xreallocarray(void *old, size_t count, size_t size);
FILE *xmemstream(char **text, size_t *size);
char *xstrdup(const char *text);
__printf(1, 2) char *xasprintf(const char *format, ...);
__printf(1, 0) char *xvasprintf(const char *format, va_list args);

/*
 * Returns a new string of @list, @separator and @item, and frees @list. If that is NULL, it
 * returns a copy of @item.
 */
char *join(char *list, const char *separator, const char *item);

/*
 * Makes room for one more item in @array, which holds @count, and returns its new address.
 * The capacity is not stored, so @array must only ever be allocated by this function.
 */
void *grow(void *array, size_t count, size_t size);

#endif
