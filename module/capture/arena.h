/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A hash table of records that vary in size, in one block of memory. A record that outgrows its
 * place is written again at the end, and compaction later closes the gaps. So a year of use leaves
 * no fragments, and adding a record needs no allocation.
 *
 * Process context. The store owns its arena, and the fold's mutex guards it.
 */
#ifndef LM_CAPTURE_ARENA_H
#define LM_CAPTURE_ARENA_H

#include <linux/types.h>

/* A record is given this many bytes more than it needs, since its figures will grow. */
#define LM_RECORD_SLACK 4

/* Some packed numbers. */
struct lm_bytes {
	const u8 *start;
	size_t size;
};

/**
 * struct lm_record - a key and its value
 * @next: the offset of the next record in its bucket, or 0
 * @hash: of its key
 * @heat: for the store
 * @size: of the whole record
 * @key_size: how many of @bytes are the key
 * @value_size: how many after those are the value
 * @detail: for the store
 * @has_children: for the store
 * @is_removed: its place is a gap
 * @bytes: the key, the value and some room
 */
struct lm_record {
	u32 next;
	u32 hash;
	u32 heat;
	u16 size;
	u16 key_size;
	u16 value_size;
	u8 detail:6;
	u8 has_children:1;
	u8 is_removed:1;
	u8 bytes[];
};

/* @end is the offset after the last record, and @taken leaves out the gaps before that. */
struct lm_arena {
	u8 *memory;
	u32 *buckets;
	u32 bucket_mask;
	size_t size;
	size_t end;
	size_t taken;
	unsigned int count;
};

/* Returns the memory for the buckets that suit @count records. */
size_t lm_arena_index_size(unsigned int count);

/* @arena is zeroed. Call lm_arena_free() even if this fails. */
int lm_arena_init(struct lm_arena *arena, size_t size, unsigned int count);
void lm_arena_free(struct lm_arena *arena);

struct lm_record *lm_arena_find(const struct lm_arena *arena, struct lm_bytes key);

/*
 * Sets the value of @record or, if that is NULL, adds a record for @key. Returns where the record
 * now is. The caller has made sure that there is room for it at the end.
 */
struct lm_record *lm_arena_set(struct lm_arena *arena, struct lm_record *record,
			       struct lm_bytes key, struct lm_bytes value);
void lm_arena_remove(struct lm_arena *arena, struct lm_record *record);

/* This moves records, so it must not be called during lm_for_each_record(). */
void lm_arena_compact(struct lm_arena *arena);
void lm_arena_clear(struct lm_arena *arena);

/* Returns the record after @record, the first if that is NULL, or NULL at the end. It may sleep. */
struct lm_record *lm_arena_next(const struct lm_arena *arena, struct lm_record *record);

#define lm_for_each_record(record, arena) \
	for ((record) = NULL; ((record) = lm_arena_next(arena, record));)

#endif /* LM_CAPTURE_ARENA_H */
