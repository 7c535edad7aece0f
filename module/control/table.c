// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/slab.h>

#include "control/table.h"

/* One index entry for this many bytes of table keeps the index less than a sixth full. */
#define BYTES_PER_ENTRY	64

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

void lm_reserve_return(struct lm_reserve *reserve, struct lm_table *table)
{
	unsigned int slot = 0;

	while (READ_ONCE(reserve->slots[slot]))
		slot++;
	WRITE_ONCE(reserve->slots[slot], table);
	/* Pairs with lm_reserve_take(), so that a probe sees the table, and sees it empty. */
	smp_mb__before_atomic();
	set_bit(slot, &reserve->available);
}
