// SPDX-License-Identifier: GPL-2.0
/*
 * Replaces module/naming/. Locks, functions and cgroups are named by their number,
 * in decimal, so a test can tell from a label what it should stand for. Only the
 * low 32 bits of a lock or cgroup count, so several can have one name.
 */
#include <stdio.h>

#include "naming/caller.h"
#include "naming/cgroup.h"
#include "naming/inner.h"
#include "naming/members.h"
#include "naming/slab.h"
#include "naming/symbol.h"

void lm_symbol_find_caller(struct lm_symbol *symbol, unsigned long address)
{
	*symbol = (struct lm_symbol){};
	snprintf(symbol->name, sizeof(symbol->name), "%u", (u32)address);
}

bool lm_symbol_find_variable(struct lm_symbol *symbol, unsigned long address)
{
	lm_symbol_find_caller(symbol, address);
	return true;
}

bool lm_cgroup_path(u64 id, char path[LOCKMON_MAX_PATH])
{
	snprintf(path, LOCKMON_MAX_PATH, "%-*u",
		 (u32)id >= FIRST_CONTAINER && lm_cgroup_exists(id) ? 190 : 0, (u32)id);
	return true;
}

bool lm_cgroup_exists(u64 id)
{
	return id && (u32)id < FIRST_REMOVED_CGROUP;
}

/* The other ways to name a lock find nothing. */

struct lm_location lm_location_of(unsigned long address)
{
	return (struct lm_location){};
}

bool lm_is_acquiring_lock(const char *function, enum lockmon_type type)
{
	return false;
}

const char *lm_class_by_caller(const char *function, const struct lm_key *key,
			       const struct lm_location *location)
{
	return NULL;
}

int lm_inner_offset(const char *function)
{
	return -1;
}

bool lm_is_queue_wake_up(const char *function)
{
	return false;
}

bool lm_class_name(unsigned int class, char name[LM_CLASS_NAME_LEN])
{
	return false;
}

bool lm_cache_describe(const struct kmem_cache *cache, char name[LM_CACHE_NAME_LEN], int *users)
{
	return false;
}
