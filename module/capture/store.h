/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A capture's rows, in a fixed amount of memory.
 *
 * When the store is full, the rows with the least recent wait time are merged into
 * coarser ones, one step of enum lockmon_detail at a time. A coarse row is itself merged
 * only when no finer row belongs under it. So the sum for a lock, or for a lock in a
 * cgroup, never falls: either all of it is there, or all of it has moved to 'other'.
 *
 * Process context. The fold owns the store, and the fold's mutex guards it.
 */
#ifndef LM_CAPTURE_STORE_H
#define LM_CAPTURE_STORE_H

#include "capture/resolve.h"
#include "probe/table.h"

struct lm_store_row {
	struct hlist_node node;
	u64 heat;	/* wait time that decays with age; the coldest rows are merged first */
	bool in_use;
	bool has_children;
	struct lm_tally tally;
	u64 histogram[LOCKMON_BUCKETS];
	struct lm_label_key key;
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
	struct lm_label_key *key;
	struct lm_resolver resolver;
};

/* Returns the most memory that a store needs for each row that it has room for. */
size_t lm_store_row_cost(u32 dims, unsigned int depth);
/* Returns the memory that it needs besides. */
size_t lm_store_base_cost(void);

/* It keeps only waits of @types. Free it with lm_store_free(), which also accepts NULL. */
struct lm_store *lm_store_alloc(u32 dims, unsigned int depth, unsigned int max_rows, u32 types,
				bool cgroup_v1);
void lm_store_free(struct lm_store *store);

/* Adds a row from a per-CPU table, if its type is wanted. This cannot fail. */
void lm_store_add(struct lm_store *store, const struct lm_table_row *from);
/* Frees unused labels and lets heat decay. Call it about once a second. */
void lm_store_maintain(struct lm_store *store);
void lm_store_clear(struct lm_store *store);

/* Returns the row after @row, the first if @row is NULL, or NULL at the end. It may sleep. */
struct lm_store_row *lm_store_next(const struct lm_store *store, struct lm_store_row *row);

#define lm_for_each_store_row(row, store) \
	for ((row) = NULL; ((row) = lm_store_next(store, row));)

#endif /* LM_CAPTURE_STORE_H */
