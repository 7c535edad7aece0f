// SPDX-License-Identifier: GPL-2.0
#include <linux/atomic.h>
#include <linux/bitops.h>
#include <linux/string.h>

#include "probe/table.h"

#define MAX_STEPS	16
#define HEADER_WORDS	(offsetof(struct lm_table_row, key) / sizeof(u64))
#define TYPE_ROWS_WORDS	(LM_PROBE_TYPES * sizeof(struct lm_table_row) / sizeof(u64))

static struct lm_table_row *append(struct lm_table *table, const struct lm_key *key, u16 *entry)
{
	struct lm_table_row *row = lm_table_at(table, table->next_row);

	memcpy((u64 *)row + HEADER_WORDS, key, lm_key_size(key));
	*entry = table->next_row;
	table->next_row += HEADER_WORDS + key->words;
	return row;
}

/* A new row is added only if it would end by the position @limit. */
static __always_inline struct lm_table_row *find_or_append(struct lm_table *table,
							   const struct lm_key *key, u32 hash,
							   u32 limit)
{
	unsigned int i;

	for (i = 0; i < MAX_STEPS; i++) {
		u16 *entry = &table->index[(hash + i) & table->index_mask];

		if (!*entry) {
			if (table->next_row + HEADER_WORDS + key->words > limit)
				break;
			return append(table, key, entry);
		}
		if (lm_key_equal(key, &lm_table_at(table, *entry)->key))
			return lm_table_at(table, *entry);
	}
	return NULL;
}

struct lm_table_row *lm_table_search(struct lm_table *table, const struct lm_key *key, u32 hash)
{
	return find_or_append(table, key, hash, table->size - table->size / 4 - TYPE_ROWS_WORDS);
}

/* Returns how many frames the fold may need to find @key's type and to name its lock. */
static unsigned int frames_needed(const struct lm_key *key)
{
	if (key->type == LOCKMON_TYPE_BLOCKED_MISC)
		return LM_SLEEP_DEPTH;
	if (key->lock_kind < LM_LOCK_ADDRESS)
		return key->lock_kind == LM_LOCK_SLAB ? LM_NAMING_DEPTH : 0;
	/* Outside slabs, naming/caller.c and naming/inner.c name only spinlocks. */
	if (key->type == LOCKMON_TYPE_SPINLOCK ||
	    (IS_ENABLED(CONFIG_PREEMPT_RT) && key->type == LOCKMON_TYPE_RT_MUTEX))
		return LM_NAMING_DEPTH;
	return 0;
}

struct lm_table_row *lm_table_coarse_row(struct lm_table *table, const struct lm_key *key)
{
	u64 words[(sizeof(*key) + (LM_SLEEP_DEPTH + 1) * sizeof(struct lm_frame)) / sizeof(u64)];
	unsigned int depth = min_t(unsigned int, key->depth, frames_needed(key));
	struct lm_key *coarse = (struct lm_key *)words;
	struct lm_table_row *row;

	lm_key_coarsen(coarse, key, LOCKMON_DETAIL_LOCK);
	memcpy(coarse->frames, key->frames, depth * sizeof(*key->frames));
	lm_key_set_depth(coarse, depth);
	row = find_or_append(table, coarse, lm_key_hash(coarse), table->size - TYPE_ROWS_WORDS);
	if (row)
		return row;

	if (table->by_type[key->type])
		return lm_table_at(table, table->by_type[key->type]);
	lm_key_coarsen(coarse, key, LOCKMON_DETAIL_TYPE);
	return append(table, coarse, &table->by_type[key->type]);
}

struct lm_table *lm_reserve_take(struct lm_reserve *reserve)
{
	unsigned long available = READ_ONCE(reserve->available);

	/* This goes round again only if another CPU took the table first. */
	for (; available; available &= available - 1)
		if (test_and_clear_bit(__ffs(available), &reserve->available))
			return xchg(&reserve->slots[__ffs(available)], NULL);
	return NULL;
}
