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
	uint32_t types;		/* all that went into it, whatever the key */
	uint32_t place;		/* enum lockmon_place: whose lock the address is */
	uint32_t place_id;
};

/* Zero is empty. It owns its rows, which never move. */
struct row_table {
	struct row **rows;
	size_t count;
	struct hash_set index;
};

/* A symbol or a member, rather than a cache or nothing. */
bool lock_is_exact(const char *lock);

/* NULL unless @dim is a stack, or an actor. */
const struct stack *row_stack(const struct row *row, enum dim dim);
const struct actor *row_actor(const struct row *row, enum dim dim);
/* Inert; in @buffer or interned. An actor gives its name, a stack its first frame. */
const char *row_text(const struct row *row, enum dim dim, char buffer[TEXT_SIZE]);
/* "cpu 3", "node 0", "pid 812", or "". Returns @buffer. */
const char *row_place(const struct row *row, char buffer[TEXT_SIZE]);

struct row *row_table_find(const struct row_table *table, const struct row_key *key);
/* Adds @row to the one with its key, new if need be. @row is only read. */
struct row *row_table_add(struct row_table *table, const struct row *row);
/* Drops each row for which @keep is false. @keep may change a row's figures, but not its key. */
void row_table_retain(struct row_table *table, bool (*keep)(void *context, struct row *row),
		      void *context);
void row_table_release(struct row_table *table);

#endif
