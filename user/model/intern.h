/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names, frames and stacks are interned: each distinct one is stored once, so equal
 * ones are the same pointer, in any snapshot. They last until a sweep (intern_gc.h)
 * finds no use for them.
 */
#ifndef LOCKMON_MODEL_INTERN_H
#define LOCKMON_MODEL_INTERN_H

#include "util/hash.h"

/* The interned "unknown" and "other" (detail that was given up). */
extern const char *const name_unknown;
extern const char *const name_other;

/* What a merge of snapshots says where they differ. */
#define NAME_VARIOUS "various"

/* Takes any bytes, up to a NUL or @length, and makes them inert. */
const char *intern_bytes(const char *bytes, size_t length);
const char *intern(const char *bytes);
/* For text that is inert already, whose escapes must stay as they are. */
const char *intern_inert(const char *text, size_t length);
/* Joins pieces that are inert already. */
__printf(1, 2) const char *intern_format(const char *format, ...);
/* NULL for NULL or "". */
const char *intern_known(const char *bytes);

/* For sweeps: how many names there are, and freeing all that are not among @addresses. */
size_t intern_count(void);
void intern_retain(const struct hash_set *addresses);

#endif
