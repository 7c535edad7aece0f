/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names a lock by the function that took it, for locks whose structure lockmon cannot
 * see. Process context; no lock is needed. The lock may have been freed, so it is never
 * read.
 */
#ifndef LM_NAMING_CALLER_H
#define LM_NAMING_CALLER_H

#include "naming/location.h"
#include "util/key.h"

/*
 * Whether @function is part of acquiring a lock of @type. The frame after the last such
 * one is what the rules here call the caller. The tool skips more frames to find the
 * caller that it shows, among them task_rq_lock() and rwsem_wake(), which the rules need.
 */
bool lm_is_acquiring_lock(const char *function, enum lockmon_type type);

/* Returns the name of the lock in @key if only one such lock is taken by @function, or NULL. */
const char *lm_class_by_caller(const char *function, const struct lm_key *key,
			       const struct lm_location *location);

/* Lists the names that this file and location.h can give, with repeats, and then NULL. */
const char *lm_fold_class(unsigned int index);
#endif /* LM_NAMING_CALLER_H */
