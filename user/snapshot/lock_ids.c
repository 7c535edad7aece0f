// SPDX-License-Identifier: GPL-2.0
#include "snapshot/lock_ids.h"

#include <stdlib.h>
#include <unistd.h>

#include "model/dim.h"
#include "model/lock_term.h"

struct known_lock {
	uint64_t address;
	uint64_t id;
};

static bool has_address(const void *item, const void *key)
{
	return ((const struct known_lock *)item)->address == *(const uint64_t *)key;
}

uint64_t lock_id(struct lock_ids *ids, uint64_t address)
{
	uint64_t hash = hash_bytes(&address, sizeof(address));
	struct known_lock *lock;

	if (!lock_is_address(address) || address == NUMBER_OTHER)
		return address;
	lock = hash_find(&ids->by_address, hash, has_address, &address);
	if (lock)
		return lock->id;
	lock = xcalloc(1, sizeof(*lock));
	lock->address = address;
	/* Counting instead would give unrelated locks one id when files are merged. */
	if (getentropy(&lock->id, sizeof(lock->id)))
		lock->id = 0;
	lock->id >>= 1;
	hash_insert(&ids->by_address, hash, lock);
	return lock->id;
}

void lock_ids_release(struct lock_ids *ids)
{
	hash_retain(&ids->by_address, &(struct hash_set){});
	hash_release(&ids->by_address);
}
