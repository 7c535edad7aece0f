/* SPDX-License-Identifier: GPL-2.0 */
/* Lock types, spelled as perf spells them. A set has BIT(enum lockmon_type). */
#ifndef LOCKMON_MODEL_TYPE_H
#define LOCKMON_MODEL_TYPE_H

#include "uapi/lockmon.h"
#include "util/util.h"

#define TYPES_ALL (BIT(LOCKMON_TYPE_COUNT) - 1)
/* Every real type: all but LOCKMON_TYPE_UNKNOWN. */
#define TYPES_KNOWN (TYPES_ALL & ~BIT(LOCKMON_TYPE_UNKNOWN))
#define TYPES_TEXT_SIZE 192

/* "rwsem:R" */
const char *type_name(enum lockmon_type type);
/* "rwsem", or "mixed" if @types are of several families. */
const char *types_family(uint32_t types);
/* The type's name if @types has only one, or else the family's. */
const char *types_name(uint32_t types);
/* "spinlock, rwlock, rwsem:R". Returns @buffer. */
const char *types_list(char buffer[TYPES_TEXT_SIZE], uint32_t types);
/* The types that a type's or family's name stands for, or 0. */
uint32_t types_named(const char *name);

#endif
