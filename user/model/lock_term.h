/* SPDX-License-Identifier: GPL-2.0 */
/* Which locks an item of -L stands for. */
#ifndef LOCKMON_MODEL_LOCK_TERM_H
#define LOCKMON_MODEL_LOCK_TERM_H

#include "util/list.h"

/* True if an item of -L is wholly hexadecimal, with or without "0x". */
bool lock_term_address(const char *term, uint64_t *address);
/*
 * "foo" matches "foo" and "foo.llvm.1", but not "foo+0x10". "&dentry" matches any lock in
 * that slab cache. For a member such as "dentry.d_lock", that goes by its @cache or, if
 * that is NULL, by whether its structure always lives there.
 */
bool lock_term_matches(const char *term, const char *lock, const char *cache);
/* Whether @term names a cache that @lock, whose cache is not known, could be in. */
bool lock_term_may_match(const char *term, const char *lock);
/* For rows that do not give their caches: fails if a term cannot be applied to them at all. */
int lock_terms_check_names(const struct string_list *terms);

#endif
