// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "model/intern.h"
#include "util/text.h"

struct span {
	const char *text;
	size_t length;
};

const char *const name_unknown = "unknown";
const char *const name_other = "other";

static struct hash_set names;

static bool name_matches(const void *item, const void *key)
{
	const struct span *span = key;
	const char *name = item;

	return !strncmp(name, span->text, span->length) && !name[span->length];
}

static const char *store(const char *text, size_t length)
{
	struct span span = { text, length };
	uint64_t hash = hash_bytes(text, length);
	char *name = hash_find(&names, hash, name_matches, &span);

	if (name)
		return name;
	if (name_matches(name_unknown, &span))
		return name_unknown;
	if (name_matches(name_other, &span))
		return name_other;
	name = memcpy(xcalloc(length + 1, 1), text, length);
	hash_insert(&names, hash, name);
	return name;
}

const char *intern_bytes(const char *bytes, size_t length)
{
	const char *name;
	char *text;

	length = strnlen(bytes, length);
	/* Nearly every name has nothing to escape. */
	if (!memchr(bytes, '\\', length) && text_is_sanitized(bytes, length))
		return store(bytes, length);
	text = text_escape(bytes, length);
	name = store(text, strlen(text));
	free(text);
	return name;
}

const char *intern(const char *bytes)
{
	return intern_bytes(bytes, strlen(bytes));
}

const char *intern_sanitized(const char *text, size_t length)
{
	/* Check anyway: the text may come from a file, or be cut in the middle of a character. */
	return text_is_sanitized(text, length) ? store(text, length) : intern_bytes(text, length);
}

const char *intern_format(const char *format, ...)
{
	const char *name;
	va_list args;
	char *text;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	name = intern_sanitized(text, strlen(text));
	free(text);
	return name;
}

const char *intern_known(const char *bytes)
{
	return bytes && *bytes ? intern(bytes) : NULL;
}

size_t intern_count(void)
{
	return names.used;
}

void intern_retain(const struct hash_set *addresses)
{
	hash_retain(&names, addresses);
}
