// SPDX-License-Identifier: GPL-2.0
#include <linux/jhash.h>
#include <linux/log2.h>
#include <linux/sched.h>

#include "capture/arena.h"
#include "util/memory.h"

/* The offset 0 ends a bucket's list, so no record is there. */
#define FIRST __alignof__(struct lm_record)

size_t lm_arena_index_size(unsigned int count)
{
	return roundup_pow_of_two(count / 2) * sizeof(u32);
}

int lm_arena_init(struct lm_arena *arena, size_t size, unsigned int count)
{
	arena->size = size;
	arena->end = FIRST;
	arena->bucket_mask = lm_arena_index_size(count) / sizeof(u32) - 1;
	/* This is not zeroed, so that a short capture starts quickly. */
	arena->memory = lm_vmalloc(size, LM_GFP_LARGE);
	arena->buckets = lm_alloc_large(lm_arena_index_size(count));
	return arena->memory && arena->buckets ? 0 : -ENOMEM;
}

void lm_arena_free(struct lm_arena *arena)
{
	vfree(arena->buckets);
	vfree(arena->memory);
}

static struct lm_record *record_at(const struct lm_arena *arena, size_t offset)
{
	return (struct lm_record *)(arena->memory + offset);
}

static size_t offset_of(const struct lm_arena *arena, const struct lm_record *record)
{
	return (const u8 *)record - arena->memory;
}

static u32 *bucket_of(const struct lm_arena *arena, u32 hash)
{
	return &arena->buckets[hash & arena->bucket_mask];
}

struct lm_record *lm_arena_find(const struct lm_arena *arena, struct lm_bytes key)
{
	u32 hash = jhash(key.start, key.size, 0), offset;
	struct lm_record *record;

	for (offset = *bucket_of(arena, hash); offset; offset = record->next) {
		record = record_at(arena, offset);
		if (record->hash == hash && record->key_size == key.size &&
		    !memcmp(record->bytes, key.start, key.size))
			return record;
	}
	return NULL;
}

/* Takes in the record that has been written at the end. */
static void append(struct lm_arena *arena)
{
	struct lm_record *record = record_at(arena, arena->end);
	u32 *bucket = bucket_of(arena, record->hash);

	record->next = *bucket;
	*bucket = arena->end;
	arena->end += record->size;
	arena->taken += record->size;
	WRITE_ONCE(arena->count, arena->count + 1);
}

void lm_arena_remove(struct lm_arena *arena, struct lm_record *record)
{
	u32 *link = bucket_of(arena, record->hash);

	while (*link != offset_of(arena, record))
		link = &record_at(arena, *link)->next;
	*link = record->next;
	record->is_removed = true;
	arena->taken -= record->size;
	WRITE_ONCE(arena->count, arena->count - 1);
}

struct lm_record *lm_arena_set(struct lm_arena *arena, struct lm_record *record,
			       struct lm_bytes key, struct lm_bytes value)
{
	size_t size = offsetof(struct lm_record, bytes) + key.size + value.size;
	struct lm_record *old = record;

	if (!old || old->size < size) {
		record = record_at(arena, arena->end);
		*record = old ? *old : (struct lm_record){
			.hash = jhash(key.start, key.size, 0),
			.key_size = key.size,
		};
		record->size = ALIGN(size + LM_RECORD_SLACK, FIRST);
		memcpy(record->bytes, key.start, key.size);
		if (old)
			lm_arena_remove(arena, old);
		append(arena);
	}

	record->value_size = value.size;
	memcpy(record->bytes + key.size, value.start, value.size);
	return record;
}

struct lm_record *lm_arena_next(const struct lm_arena *arena, struct lm_record *record)
{
	size_t offset = record ? offset_of(arena, record) + record->size : FIRST;

	cond_resched();
	for (; offset < arena->end; offset += record->size) {
		record = record_at(arena, offset);
		if (!record->is_removed)
			return record;
	}
	return NULL;
}

void lm_arena_clear(struct lm_arena *arena)
{
	struct lm_record *record;

	lm_for_each_record(record, arena)
		*bucket_of(arena, record->hash) = 0;
	arena->end = FIRST;
	arena->taken = 0;
	WRITE_ONCE(arena->count, 0);
}

void lm_arena_compact(struct lm_arena *arena)
{
	size_t end = arena->end, offset, size;

	if (end == FIRST + arena->taken)
		return;

	lm_arena_clear(arena);
	for (offset = FIRST; offset < end; offset += size) {
		size = record_at(arena, offset)->size;
		if (record_at(arena, offset)->is_removed)
			continue;
		memmove(arena->memory + arena->end, arena->memory + offset, size);
		append(arena);
		cond_resched();
	}
}
