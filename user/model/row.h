/* SPDX-License-Identifier: GPL-2.0 */
/* Rows, and tables of rows that are keyed on their dimensions. */
#ifndef LOCKMON_MODEL_ROW_H
#define LOCKMON_MODEL_ROW_H

#include "model/dim.h"
#include "util/hash.h"
#include "util/text.h"

struct row {
	struct row_key key;
	struct tally tally;
	uint32_t types;		/* the lock types added into it, even if the key has no type */
	uint32_t place;		/* enum lockmon_place: the CPU, node or process it belongs to */
	uint32_t place_id;
};

/* A zeroed table is empty. It owns its rows, and pointers to them stay valid as it grows. */
struct row_table {
	struct row **rows;
	size_t count;
	struct hash_set index;
};

/* Whether @lock is a symbol or a structure's member, and not just a cache or a placeholder. */
bool lock_is_exact(const char *lock);

/* Each returns NULL if @dim is of another kind. */
const struct stack *row_stack(const struct row *row, enum dim dim);
const struct actor *row_actor(const struct row *row, enum dim dim);
/* A dimension as sanitized text, in @buffer or interned. For a stack, it is the first frame. */
const char *row_text(const struct row *row, enum dim dim, char buffer[TEXT_SIZE]);
/* "cpu 3", "node 0", "pid 812", or "". Returns @buffer. */
const char *row_place(const struct row *row, char buffer[TEXT_SIZE]);

struct row *row_table_find(const struct row_table *table, const struct row_key *key);
/* Adds @row's figures to the row with the same key, creating that if needed. It copies @row. */
struct row *row_table_add(struct row_table *table, const struct row *row);
/* Drops each row for which @keep is false. @keep may change a row's figures, but not its key. */
void row_table_retain(struct row_table *table, bool (*keep)(void *context, struct row *row),
		      void *context);
void row_table_release(struct row_table *table);

#endif
