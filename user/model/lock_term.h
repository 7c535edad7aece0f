/* SPDX-License-Identifier: GPL-2.0 */
/* Matches an item of -L against the names of locks. */
#ifndef LOCKMON_MODEL_LOCK_TERM_H
#define LOCKMON_MODEL_LOCK_TERM_H

#include "util/list.h"

/* The spinlock inside a sleeping lock has that lock's name with this added. */
#define INNER_LOCK_SUFFIX ".wait_lock"

/* Whether @value is a kernel address. A lock's id has its top bit clear. */
static inline bool lock_is_address(uint64_t value)
{
	return value >> 63;
}

/* The length of @name without INNER_LOCK_SUFFIX, which it may or may not end with. */
size_t lock_outer_length(const char *name);
/* True if an item of -L is wholly hexadecimal, with or without "0x". */
bool lock_term_address(const char *term, uint64_t *address);
/*
 * "foo" matches "foo" and "foo.llvm.1", but not "foo+0x10". "&dentry" matches any lock in
 * that slab cache. A name such as "dentry.d_lock" does not say which cache it is in, so
 * @cache is used. If @cache is NULL, the lock matches if its structure always comes from
 * that cache.
 */
bool lock_term_matches(const char *term, const char *lock, const char *cache);
/* Whether @term names a cache that @lock, whose cache is not known, could be in. */
bool lock_term_may_match(const char *term, const char *lock);
/* For a snapshot that has no cache names: fails if a term cannot be matched without them. */
int lock_terms_check_names(const struct string_list *terms);

#endif
