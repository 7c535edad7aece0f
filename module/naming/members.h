/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Locks that are members of the kernel's structures, by offsetof() against the
 * target's headers. Each has a class number, as does its inner spinlock.
 */
#ifndef LM_NAMING_MEMBERS_H
#define LM_NAMING_MEMBERS_H

#include "naming/slab.h"
#include "util/locktype.h"

#define LM_MAX_CLASSES		256
#define LM_CLASS_NAME_LEN	64

/* The classes that are also found by other means than lm_member_class(). */
#define LM_CLASS_MMAP_LOCK	0
#define LM_CLASS_SIGLOCK	2
#define LM_CLASS_PAGE_TABLE	4

void lm_members_init(void);
/* Call when a module has gone, since its caches go with it. */
void lm_members_forget_caches(void);

/* Writes the name of @class, or returns false if there is no such class. */
bool lm_class_name(unsigned int class, char name[LM_CLASS_NAME_LEN]);

/* For probes, during a wait for @lock, which is in @object. Returns -1 if unknown. */
int lm_member_class(struct lm_object object, unsigned long lock, enum lockmon_type type);

#endif /* LM_NAMING_MEMBERS_H */
