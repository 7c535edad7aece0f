/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Allocates and reads the tables that probes fill. Process context. The caller must own
 * the table, which means that no CPU is filling it; see collect.h.
 */
#ifndef LM_CONTROL_TABLE_H
#define LM_CONTROL_TABLE_H

#include <linux/sizes.h>

#include "probe/table.h"

#define LM_TABLE_MIN_SIZE SZ_32K
#define LM_TABLE_MAX_SIZE SZ_512K

/* @size is a power of two, within the limits above. Free the table with kvfree(). */
struct lm_table *lm_table_alloc(size_t size, int node);
void lm_table_clear(struct lm_table *table);
/* Returns the row after @row, or the first row if @row is NULL. Returns NULL at the end. */
struct lm_table_row *lm_table_next(struct lm_table *table, struct lm_table_row *row);

/* Puts an empty table back in the reserve. The caller serialises calls to this. */
void lm_reserve_return(struct lm_reserve *reserve, struct lm_table *table);

#endif /* LM_CONTROL_TABLE_H */
