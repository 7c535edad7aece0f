/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A table of rows that one CPU's probes fill, with interrupts off, until it is
 * swapped for an empty one. Rows are only ever appended. A CPU whose table is full
 * borrows another from a reserve. With none left, new keys go to a row for their
 * lock, and after that to one for their type, so there is always a row.
 */
#ifndef LM_PROBE_TABLE_H
#define LM_PROBE_TABLE_H

#include <linux/sizes.h>

#include "util/key.h"
#include "util/tally.h"

#define LM_TABLE_MIN_SIZE SZ_32K
#define LM_TABLE_MAX_SIZE SZ_512K

struct lm_table_row {
	struct lm_tally tally;
	u32 histogram[LOCKMON_BUCKETS];
	struct lm_key key;
};

/* Positions are in 64-bit words from the start of the table. */
struct lm_table {
	u32 size;
	u32 first_row;
	u32 next_row;
	u32 index_mask;
	struct lm_table *filled;	/* the one that this was borrowed to follow */
	bool fold_asked;
	bool reserve_empty;
	u16 by_type[LOCKMON_TYPE_COUNT];
	u16 index[];
};

/* Empty tables, which any CPU may take. A slot is NULL while its table is out. */
struct lm_reserve {
	unsigned int count;
	struct lm_table **slots;
};

/* For probes. NULL if there is none left. */
struct lm_table *lm_reserve_take(struct lm_reserve *reserve);
/* For one caller at a time, with an empty table. */
void lm_reserve_return(struct lm_reserve *reserve, struct lm_table *table);

/* @size is a power of two, within the limits above. Release with kvfree(). */
struct lm_table *lm_table_alloc(size_t size, int node);
void lm_table_clear(struct lm_table *table);
/* The row after @row, or with NULL the first. */
struct lm_table_row *lm_table_next(struct lm_table *table, struct lm_table_row *row);
/* The row for @key, new or not, or NULL if there is no room for it. */
struct lm_table_row *lm_table_search(struct lm_table *table, const struct lm_key *key, u32 hash);
/* The finest of the coarse rows for @key that there is room for. */
struct lm_table_row *lm_table_coarse_row(struct lm_table *table, const struct lm_key *key);

static __always_inline struct lm_table_row *lm_table_at(struct lm_table *table, unsigned long word)
{
	return (struct lm_table_row *)((u64 *)table + word);
}

/* Puts a wait in @row's histogram. */
static __always_inline void lm_table_row_note(struct lm_table_row *row, u64 time)
{
	++*(row->histogram + lockmon_bucket(time));
}

static inline bool lm_table_is_empty(const struct lm_table *table)
{
	return READ_ONCE(table->next_row) == table->first_row && !READ_ONCE(table->filled);
}

/* Whether to fold it now, while there is still room for a burst. */
static inline bool lm_table_is_filling(const struct lm_table *table)
{
	return table->next_row > table->size / 2;
}

/* The row for @key if it is where it should be; else try lm_table_search(). */
static __always_inline struct lm_table_row *lm_table_hit(struct lm_table *table,
							 const struct lm_key *key, u32 hash)
{
	unsigned int word = table->index[hash & table->index_mask];

	if (likely(word && lm_key_equal(key, &lm_table_at(table, word)->key)))
		return lm_table_at(table, word);
	return NULL;
}

#endif /* LM_PROBE_TABLE_H */
