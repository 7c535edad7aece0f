/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A capture's rows, in a fixed amount of memory.
 *
 * When it is full, its coldest rows are merged into coarser ones, a step of enum
 * lockmon_detail at a time. A coarse row moves on only when no finer row belongs
 * under it. So the sum for a lock, or for a lock in a cgroup, never goes down: it
 * is either all there or, having gone cold, all given up.
 *
 * Process context; the caller serialises.
 */
#ifndef LM_CAPTURE_STORE_H
#define LM_CAPTURE_STORE_H

#include "capture/resolve.h"
#include "probe/table.h"

struct lm_store_row {
	struct hlist_node node;
	u64 heat;	/* wait time, fading with age */
	bool in_use;
	bool has_children;
	struct lm_tally tally;
	u64 histogram[LOCKMON_BUCKETS];
	struct lm_key key;
};

struct lm_store {
	u32 dims;
	unsigned int nr_rows;
	unsigned int max_rows;
	unsigned int rows_touched;	/* the rest have never been used */
	size_t stride;
	u8 *rows;
	struct hlist_head *buckets;
	u32 bucket_mask;
	struct hlist_head free_rows;
	unsigned long next_cooling;
	struct lm_key *key;
	struct lm_resolver resolver;
};

/* The memory that a store takes, at most, for each row that it has room for. */
size_t lm_store_row_cost(u32 dims, unsigned int depth);
/* And what it takes besides. */
size_t lm_store_base_cost(void);

/* Release with lm_store_free(), which takes NULL too. */
struct lm_store *lm_store_alloc(u32 dims, unsigned int depth, unsigned int max_rows, bool cgroup_v1);
void lm_store_free(struct lm_store *store);

/* Adds a row from a per-CPU table. This cannot fail. */
void lm_store_add(struct lm_store *store, const struct lm_table_row *from);
/* Upkeep, once a second or so. */
void lm_store_tend(struct lm_store *store);
void lm_store_clear(struct lm_store *store);

/* The row after @row, or with NULL the first. It may sleep. */
struct lm_store_row *lm_store_next(const struct lm_store *store, struct lm_store_row *row);

#define lm_for_each_store_row(row, store) \
	for ((row) = NULL; ((row) = lm_store_next(store, row));)

#endif /* LM_CAPTURE_STORE_H */
