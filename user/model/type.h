/* SPDX-License-Identifier: GPL-2.0 */
/* Lock types, spelled as perf spells them. A set has BIT(enum lockmon_type). */
#ifndef LOCKMON_MODEL_TYPE_H
#define LOCKMON_MODEL_TYPE_H

#include "uapi/lockmon.h"
#include "util/util.h"

#define TYPES_ALL (BIT(LOCKMON_TYPE_COUNT) - 1)
/* Every real type: all but LOCKMON_TYPE_UNKNOWN. */
#define TYPES_KNOWN (TYPES_ALL & ~BIT(LOCKMON_TYPE_UNKNOWN))
/* Blocked waits are the sleeps that are not for a lock. */
#define TYPES_BLOCKED LOCKMON_BLOCKED_TYPES
#define TYPES_LOCKS (TYPES_ALL & ~TYPES_BLOCKED)
#define TYPES_TEXT_SIZE 512

static inline bool type_is_blocked(enum lockmon_type type)
{
	return TYPES_BLOCKED & BIT(type);
}

/* "rwsem:R" */
const char *type_name(enum lockmon_type type);
/* "rwsem", or "mixed" if @types are of several families. */
const char *types_family(uint32_t types);
/* The type's name if @types has only one, or else the family's. */
const char *types_name(uint32_t types);
/* "spinlock, rwlock, rwsem:R". Returns @buffer. */
const char *types_list(char buffer[TYPES_TEXT_SIZE], uint32_t types);
/* The types that a type's or family's name stands for, or "locks" or "all"; else 0. */
uint32_t types_named(const char *name);

#endif
