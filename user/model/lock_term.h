/* SPDX-License-Identifier: GPL-2.0 */
/* Which locks an item of -L stands for, going by their names alone. */
#ifndef LOCKMON_MODEL_LOCK_TERM_H
#define LOCKMON_MODEL_LOCK_TERM_H

#include "util/list.h"

/* True if an item of -L is wholly hexadecimal, with or without "0x". */
bool lock_term_address(const char *term, uint64_t *address);
/*
 * "foo" matches "foo" and "foo.llvm.1", not "foo+0x10". "&dentry" matches any
 * offset in that cache, and the members that live only there: "dentry.d_lock".
 */
bool lock_term_matches(const char *term, const char *lock);
/* Fails if a term cannot be judged by the names of locks alone. */
int lock_terms_check_names(const struct string_list *terms);

#endif
