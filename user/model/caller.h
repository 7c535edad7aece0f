/* SPDX-License-Identifier: GPL-2.0 */
/* Which kernel functions stand between a wait and the code that asked for the lock. */
#ifndef LOCKMON_MODEL_CALLER_H
#define LOCKMON_MODEL_CALLER_H

#include "util/util.h"

/* @function has no compiler's suffix. Either may be NULL. */
bool is_locking_code(const char *function, const char *module);
/* Whether a kernel stack can end in @function, which may be NULL. */
bool is_outermost_code(const char *function);

#endif
