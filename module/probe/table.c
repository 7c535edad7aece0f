// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>

#include "naming/at_wait.h"
#include "probe/table.h"
#include "util/memory.h"

#define MAX_PROBES	16
/* An index entry for this many bytes of table keeps the index under a sixth full. */
#define BYTES_PER_ENTRY	64
#define HEADER_WORDS	(offsetof(struct lm_table_row, key) / sizeof(u64))
#define TYPE_ROWS_WORDS	(LOCKMON_TYPE_COUNT * sizeof(struct lm_table_row) / sizeof(u64))

struct lm_table *lm_table_alloc(size_t size, int node)
{
	struct lm_table *table = kvzalloc_node(size, GFP_KERNEL | __GFP_NOWARN, node);
	unsigned int entries = size / BYTES_PER_ENTRY;

	if (!table)
		return NULL;
	table->size = size / sizeof(u64);
	table->index_mask = entries - 1;
	table->first_row = DIV_ROUND_UP(struct_size(table, index, entries), sizeof(u64));
	table->next_row = table->first_row;
	return table;
}

void lm_table_clear(struct lm_table *table)
{
	size_t kept = offsetof(struct lm_table, filled);

	memset((u8 *)table + kept, 0, table->next_row * sizeof(u64) - kept);
	table->next_row = table->first_row;
}

struct lm_table_row *lm_table_next(struct lm_table *table, struct lm_table_row *row)
{
	unsigned long word = table->first_row;

	if (row)
		word = (u64 *)&row->key - (u64 *)table + row->key.words;
	return word < table->next_row ? lm_table_at(table, word) : NULL;
}

static struct lm_table_row *append(struct lm_table *table, const struct lm_key *key, u16 *entry)
{
	struct lm_table_row *row = lm_table_at(table, table->next_row);

	memcpy((u64 *)row + HEADER_WORDS, key, lm_key_size(key));
	*entry = table->next_row;
	WRITE_ONCE(table->next_row, table->next_row + HEADER_WORDS + key->words);
	return row;
}

/* A new row must end by the word @limit. */
static __always_inline struct lm_table_row *find_or_append(struct lm_table *table,
							   const struct lm_key *key, u32 hash,
							   u32 limit)
{
	unsigned int i;

	for (i = 0; i < MAX_PROBES; i++) {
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

struct lm_table_row *lm_table_coarse_row(struct lm_table *table, const struct lm_key *key)
{
	u64 words[(sizeof(*key) + (LM_NAMING_DEPTH + 1) * sizeof(struct lm_frame)) / sizeof(u64)];
	struct lm_key *coarse = (struct lm_key *)words;
	struct lm_table_row *row;

	lm_key_coarsen(coarse, key, LOCKMON_DETAIL_LOCK);
	/* Without its caller, the lock might come out under another name. */
	if (lm_lock_may_be_named_by_caller(key)) {
		unsigned int depth = min_t(unsigned int, key->depth, LM_NAMING_DEPTH);

		memcpy(coarse->frames, key->frames, depth * sizeof(*key->frames));
		lm_key_set_depth(coarse, depth);
	}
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
	struct lm_table *table = NULL;
	unsigned int i;

	for (i = 0; !table && i < reserve->count; i++)
		if (READ_ONCE(reserve->slots[i]))
			table = xchg(&reserve->slots[i], NULL);
	return table;
}

void lm_reserve_return(struct lm_reserve *reserve, struct lm_table *table)
{
	struct lm_table **slot = reserve->slots;

	while (READ_ONCE(*slot))
		slot++;
	/* Pairs with lm_reserve_take(), whose caller must find the table empty. */
	smp_store_release(slot, table);
}
