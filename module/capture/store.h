/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A capture's rows, packed into a fixed amount of memory.
 *
 * When the store is full, the rows with the least recent wait time are merged into
 * coarser ones, one step of enum lockmon_detail at a time. A coarse row is itself merged
 * only when no finer row belongs under it. So the sum for a lock, or for a lock in a
 * cgroup, is either all there, or has all moved to 'other'. It may then begin again from
 * zero, and the store remembers that for readers whose counters must never fall.
 *
 * Process context. The fold owns the store, and the fold's mutex guards it.
 */
#ifndef LM_CAPTURE_STORE_H
#define LM_CAPTURE_STORE_H

#include "capture/arena.h"
#include "capture/resolve.h"
#include "capture/varint.h"
#include "probe/table.h"

#define LM_MERGED_BITS 16

struct lm_figures {
	struct lm_tally tally;
	u64 histogram[LOCKMON_BUCKETS];
};

/* A row that has been unpacked. */
struct lm_store_row {
	struct lm_figures figures;
	struct lm_label_key key;
};

/* A store is full when it reaches any of these. */
struct lm_store_limits {
	unsigned int rows;
	size_t row_bytes;
	size_t label_bytes;
};

/**
 * struct lm_store - the store
 * @dims: LOCKMON_DIM_*
 * @limits: how much it holds
 * @arena: the rows. Their count may be read without the mutex.
 * @next_cooling: when the rows' heat next decays, in jiffies
 * @detail_lost: see LOCKMON_C_DETAIL_LOST. It may be read without the mutex.
 * @key: room for a key, for anyone who holds the mutex
 * @row: the row that was last unpacked
 * @sum: the figures of the row that is being added to
 * @packed_key: room for a key
 * @packed_figures: room for @sum
 * @merged: Bloom filters of the sums that have moved to 'other': one for locks in cgroups, and
 *	one for locks
 * @resolver: has the rows' labels
 */
struct lm_store {
	u32 dims;
	struct lm_store_limits limits;
	struct lm_arena arena;
	unsigned long next_cooling;
	u64 detail_lost;
	struct lm_label_key *key;
	struct lm_store_row *row;
	struct lm_figures sum;
	u8 packed_key[LM_PACKED_SIZE(LM_KEY_MAX_SIZE)];
	u8 packed_figures[LM_PACKED_SIZE(sizeof(struct lm_figures))];
	unsigned long merged[2][BIT(LM_MERGED_BITS) / BITS_PER_LONG];
	struct lm_resolver resolver;
};

/* These return limits with which a store holds @rows, or takes at most @memory. */
struct lm_store_limits lm_store_limits_for_rows(u32 dims, unsigned int depth, unsigned int rows);
struct lm_store_limits lm_store_limits_for_memory(u32 dims, unsigned int depth, long memory);

/* Returns the most memory that a store takes. */
size_t lm_store_size(struct lm_store_limits limits);

/* It keeps only waits of @types. Free it with lm_store_free(), which also accepts NULL. */
struct lm_store *lm_store_alloc(u32 dims, unsigned int depth, struct lm_store_limits limits,
				u32 types);
void lm_store_free(struct lm_store *store);

/* Adds a row from a per-CPU table, if its type is wanted. This cannot fail. */
void lm_store_add(struct lm_store *store, const struct lm_table_row *from);

/* Frees unused labels and lets heat decay. Call it about once a second. */
void lm_store_maintain(struct lm_store *store);

/* Returns @record, which is from the store's arena, as a row. That lasts until the next call. */
struct lm_store_row *lm_store_unpack(struct lm_store *store, const struct lm_record *record);

/* If the sum for a key's lock, or lock and cgroup, has ever moved to 'other', moves the key there. */
void lm_store_retire(struct lm_store *store, struct lm_label_key *label_key);

#endif /* LM_CAPTURE_STORE_H */
