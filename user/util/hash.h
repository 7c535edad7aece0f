/* SPDX-License-Identifier: GPL-2.0 */
/* A hash set of pointers, looked up by content. It does not own them. A zeroed set is empty. */
#ifndef LOCKMON_UTIL_HASH_H
#define LOCKMON_UTIL_HASH_H

#include "util/util.h"

struct hash_slot {
	uint64_t hash;
	void *item;
};

struct hash_set {
	struct hash_slot *slots;
	size_t size;
	size_t used;
};

typedef bool (*hash_match_fn)(const void *item, const void *key);

uint64_t hash_bytes(const void *bytes, size_t length);

/* Returns the item that matches @key, or NULL. */
void *hash_find(const struct hash_set *set, uint64_t hash, hash_match_fn match, const void *key);
void hash_insert(struct hash_set *set, uint64_t hash, void *item);
void hash_release(struct hash_set *set);

/* For a set that compares pointers, not content. Returns false if @address was already in it. */
bool hash_add_address(struct hash_set *addresses, const void *address);
/* Removes and frees each item of @set that is not in @addresses. */
void hash_retain(struct hash_set *set, const struct hash_set *addresses);

#endif
