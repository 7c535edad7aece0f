/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The names of locks that are members of kernel structures; member_list.try.h lists them.
 * Process context. The list is constant, so no lock is needed.
 */
#ifndef LM_NAMING_MEMBERS_H
#define LM_NAMING_MEMBERS_H

#include "probe/naming/members.h"

#define LM_CLASS_NAME_LEN	64
/* This follows the name of a sleeping lock, to make the name of its inner spinlock. */
#define LM_INNER_SUFFIX		".wait_lock"

/* Builds the probes' look-up tables. Call it once, before any probe is attached. */
void lm_members_init(void);
/* Call this when a module has been unloaded, since its slab caches go with it. */
void lm_members_forget_caches(void);

/* Writes the name of @class, or returns false if there is no such class. */
bool lm_class_name(unsigned int class, char name[LM_CLASS_NAME_LEN]);

#endif /* LM_NAMING_MEMBERS_H */
