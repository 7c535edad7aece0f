/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names, frames and stacks are interned: each distinct value is stored once, so equal
 * values are the same pointer in every snapshot. Callers never free them. They last until a
 * garbage collection (intern_gc.h) finds them unused.
 */
#ifndef LOCKMON_MODEL_INTERN_H
#define LOCKMON_MODEL_INTERN_H

#include "util/hash.h"

/* The interned "unknown", and "other", which replaces a value lost when the store overflowed. */
extern const char *const name_unknown;
extern const char *const name_other;

/* The host, kernel or capture name of a merge whose snapshots differ in it. */
#define NAME_VARIOUS "various"

/* Sanitizes (see util/text.h) and interns any bytes, up to a NUL or @length. */
const char *intern_bytes(const char *bytes, size_t length);
const char *intern(const char *bytes);
/* Interns text that is already sanitized, without escaping its escapes again. */
const char *intern_sanitized(const char *text, size_t length);
/* Formats and interns. The arguments must already be sanitized. */
__printf(1, 2) const char *intern_format(const char *format, ...);
/* Like intern(), but returns NULL for NULL or "". */
const char *intern_known(const char *bytes);

/* For the garbage collector: count the names, and free all that are not in @addresses. */
size_t intern_count(void);
void intern_retain(const struct hash_set *addresses);

#endif
