/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The hash table of rows in which one CPU counts waits. Rows are only ever appended.
 *
 * A CPU whose table is full borrows another from the reserve. If there is none, a wait
 * with a new key is counted in a row for its lock alone or, failing that, for its type.
 * Room is kept for those, so every wait finds a row.
 *
 * Probe context. A table belongs to one CPU, and needs no lock, until the fold exchanges it
 * for an empty one; see struct lm_probe_cpu. The reserve is shared, and tables are taken from
 * it atomically.
 */
#ifndef LM_PROBE_TABLE_H
#define LM_PROBE_TABLE_H

#include "util/key.h"
#include "util/tally.h"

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
	struct lm_table *filled;	/* the full table that this one was borrowed to follow */
	bool fold_asked;
	u16 by_type[LM_PROBE_TYPES];
	u16 index[];
};

#define LM_MAX_RESERVE BITS_PER_LONG

/* Empty tables that any CPU may borrow. A slot is NULL while its table is on loan. */
struct lm_reserve {
	unsigned int count;
	unsigned long available;	/* a bit for each slot that has a table */
	struct lm_table *slots[LM_MAX_RESERVE];
};

/* Returns NULL if the reserve has no table left. */
struct lm_table *lm_reserve_take(struct lm_reserve *reserve);

/* Finds or adds the row for @key. Returns NULL if there is no room for it. */
struct lm_table_row *lm_table_search(struct lm_table *table, const struct lm_key *key, u32 hash);
/* Returns a row for @key's lock if there is room for one, or else the row for its type. */
struct lm_table_row *lm_table_coarse_row(struct lm_table *table, const struct lm_key *key);

static __always_inline struct lm_table_row *lm_table_at(struct lm_table *table, unsigned long word)
{
	return (struct lm_table_row *)((u64 *)table + word);
}

/* Puts a wait in @row's histogram. */
static __always_inline void lm_table_row_add_to_histogram(struct lm_table_row *row, u64 time)
{
	++*(row->histogram + lockmon_bucket(time));
}

/* Whether the table should be folded now, while it still has room for a burst. */
static inline bool lm_table_is_filling(const struct lm_table *table)
{
	return table->next_row > table->size / 2;
}

/* Returns the row for @key if it is the first one tried; if not, use lm_table_search(). */
static __always_inline struct lm_table_row *lm_table_hit(struct lm_table *table,
							 const struct lm_key *key, u32 hash)
{
	unsigned int word = table->index[hash & table->index_mask];

	if (likely(word && lm_key_equal(key, &lm_table_at(table, word)->key)))
		return lm_table_at(table, word);
	return NULL;
}

#endif /* LM_PROBE_TABLE_H */
