/* SPDX-License-Identifier: GPL-2.0 */
/* Replaces the module's header, which reads the current task's memory structures. */
#ifndef LM_NAMING_AT_WAIT_H
#define LM_NAMING_AT_WAIT_H

#include "util/key.h"

static inline bool lm_lock_may_be_named_by_caller(const struct lm_key *key)
{
	return key->lock_kind == LM_LOCK_SLAB;
}

#endif /* LM_NAMING_AT_WAIT_H */
