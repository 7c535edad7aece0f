// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include "util/hash.h"

#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

/* The seed is random, so that a crafted file cannot force hash collisions. */
static uint64_t seed(void)
{
	static uint64_t value;

	if (!value)
		memcpy(&value, (const void *)getauxval(AT_RANDOM), sizeof(value));
	return value;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
	unsigned __int128 product = (unsigned __int128)(hash ^ word) * GOLDEN_RATIO;

	return (uint64_t)product ^ (uint64_t)(product >> 64);
}

uint64_t hash_bytes(const void *bytes, size_t length)
{
	uint64_t hash = mix(seed(), length), word;
	const char *at = bytes;

	for (; length >= sizeof(word); at += sizeof(word), length -= sizeof(word)) {
		memcpy(&word, at, sizeof(word));
		hash = mix(hash, word);
	}
	word = 0;
	if (length)
		memcpy(&word, at, length);
	return mix(hash, word);
}

void *hash_find(const struct hash_set *set, uint64_t hash, hash_match_fn match, const void *key)
{
	size_t mask = set->size - 1;

	if (!set->size)
		return NULL;
	for (size_t at = hash & mask; set->slots[at].item; at = (at + 1) & mask) {
		if (set->slots[at].hash == hash && match(set->slots[at].item, key))
			return set->slots[at].item;
	}
	return NULL;
}

static void place(struct hash_set *set, struct hash_slot slot)
{
	size_t mask = set->size - 1, at = slot.hash & mask;

	while (set->slots[at].item)
		at = (at + 1) & mask;
	set->slots[at] = slot;
}

void hash_insert(struct hash_set *set, uint64_t hash, void *item)
{
	if (set->used >= set->size / 2) {
		struct hash_set old = *set;

		set->size = old.size ? 2 * old.size : 64;
		set->slots = xcalloc(set->size, sizeof(*set->slots));
		for (size_t i = 0; i < old.size; i++) {
			if (old.slots[i].item)
				place(set, old.slots[i]);
		}
		free(old.slots);
	}
	place(set, (struct hash_slot){ hash, item });
	set->used++;
}

void hash_release(struct hash_set *set)
{
	free(set->slots);
	*set = (struct hash_set){};
}

static bool is_same(const void *item, const void *key)
{
	return item == key;
}

static uint64_t hash_address(const void *address)
{
	return mix(seed(), (uintptr_t)address);
}

static bool has_address(const struct hash_set *addresses, const void *address)
{
	return hash_find(addresses, hash_address(address), is_same, address);
}

bool hash_add_address(struct hash_set *addresses, const void *address)
{
	if (has_address(addresses, address))
		return false;
	hash_insert(addresses, hash_address(address), (void *)address);
	return true;
}

void hash_retain(struct hash_set *set, const struct hash_set *addresses)
{
	struct hash_set old = *set;

	/*
	 * Keep the size. Inserting in hash order into a smaller table would cause long
	 * probe runs.
	 */
	set->slots = old.size ? xcalloc(old.size, sizeof(*set->slots)) : NULL;
	set->used = 0;
	for (size_t i = 0; i < old.size; i++) {
		if (old.slots[i].item && has_address(addresses, old.slots[i].item))
			hash_insert(set, old.slots[i].hash, old.slots[i].item);
		else
			free(old.slots[i].item);
	}
	free(old.slots);
}
