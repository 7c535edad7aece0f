/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gives locks ids, for a file that must not hold their addresses. This is for waits that did
 * not get ids from the module, such as those in another file.
 */
#ifndef LOCKMON_SNAPSHOT_LOCK_IDS_H
#define LOCKMON_SNAPSHOT_LOCK_IDS_H

#include "util/hash.h"

/* A zeroed one is empty. It owns its items. */
struct lock_ids {
	struct hash_set by_address;
};

/* Returns the same random id for each use of one kernel address. Other values pass unchanged. */
uint64_t lock_id(struct lock_ids *ids, uint64_t address);
void lock_ids_release(struct lock_ids *ids);

#endif
