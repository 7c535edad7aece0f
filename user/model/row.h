/* SPDX-License-Identifier: GPL-2.0 */
/* Dimensions, and tables of rows that are keyed on them. */
#ifndef LOCKMON_MODEL_ROW_H
#define LOCKMON_MODEL_ROW_H

#include "model/tally.h"
#include "util/hash.h"
#include "util/text.h"

/* A set of dimensions has BIT(enum dim). */
enum dim {
	DIM_LOCK,
	DIM_ADDRESS,
	DIM_TYPE,
	DIM_CALLER,
	DIM_STACK,
	DIM_TASK,
	DIM_PROCESS,
	DIM_CGROUP,
	DIM_CPU,
	DIM_HOLDER,
	DIM_HOLDER_STACK,
	DIM_USER_STACK,
	DIM_COUNT
};

#define DIMS_ALL (BIT(DIM_COUNT) - 1)

/* Dimensions in the order that someone asked for them. */
struct dim_list {
	uint32_t set;
	size_t count;
	enum dim items[DIM_COUNT];
};

#define ADDRESS_OTHER	UINT64_MAX
#define CPU_OTHER	UINT32_MAX

/*
 * All pointers are interned. A dimension that was not kept is zero; one that
 * was is never NULL. Keys have no padding and compare with memcmp().
 *
 * @lock is a class ("mmap_lock", "inode.i_rwsem"), "symbol", "symbol+0x10",
 * "&cache+0x10", "&cache+0x10?" if the cache is merged, "unknown" or "other".
 */
struct row_key {
	const char *lock;
	const char *cgroup;
	const struct frame *caller;	/* in views only */
	const struct stack *stack;
	const struct stack *holder_stack;
	const struct stack *user_stack;
	struct actor task;
	struct actor process;
	struct actor holder;
	uint64_t address;		/* or its id; 0 if unknown */
	uint32_t cpu;
	uint16_t type;			/* enum lockmon_type */
	uint16_t detail;		/* enum lockmon_detail; in snapshots only */
};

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

/* "holder-stack", and as a JSON key, "holder_stack". */
const char *dim_name(enum dim dim);
const char *dim_key(enum dim dim);
/* Returns an enum dim, or -1 with an error. */
int dim_parse(const char *name);
/* Appends @dim, unless it is there. */
void dim_list_add(struct dim_list *list, enum dim dim);
/* "lock,type,stack", to be freed. */
char *dims_text(uint32_t dims);

/* A symbol or a member, rather than a cache or nothing. */
bool lock_is_exact(const char *lock);

/* Zeroes each dimension that is not in @dims. */
void row_key_project(struct row_key *key, uint32_t dims);
/* The dimensions that read "other" at this enum lockmon_detail. */
uint32_t detail_lost_dims(unsigned int detail);

/* NULL unless @dim is one of the three stacks, or of the three actors. */
const struct stack *row_stack(const struct row *row, enum dim dim);
const struct actor *row_actor(const struct row *row, enum dim dim);
/* Inert; in @buffer or interned. An actor gives its name, a stack its first frame. */
const char *row_text(const struct row *row, enum dim dim, char buffer[TEXT_SIZE]);
/* "cpu 3", "node 0", "pid 812", or "". Returns @buffer. */
const char *row_place(const struct row *row, char buffer[TEXT_SIZE]);

struct row *row_table_find(const struct row_table *table, const struct row_key *key);
/* Adds @row to the one with its key, new if need be. @row is only read. */
struct row *row_table_add(struct row_table *table, const struct row *row);
void row_table_release(struct row_table *table);

#endif
