/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Dimensions: the things that rows can be grouped by.
 *
 * To add one, give it an enum value and a field of struct row_key here, and an entry
 * in dim.c's table. The netlink decoder, snapshot files, --by, --help and the formats
 * all work from that table.
 */
#ifndef LOCKMON_MODEL_DIM_H
#define LOCKMON_MODEL_DIM_H

#include "model/tally.h"

/* A set of dimensions is a uint32_t with BIT(enum dim) for each. */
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
	DIM_HOLDER_CGROUP,
	DIM_HOLDER_STATE,
	DIM_COUNT
};

#define DIMS_ALL (BIT(DIM_COUNT) - 1)

/* Replaces a number or address that was lost when the store overflowed. It prints as "other". */
#define NUMBER_OTHER UINT64_MAX

/*
 * The values of a row's dimensions. All pointers are interned. A dimension that is not kept
 * is zero, and one that is kept is never NULL. Keys have no padding, so memcmp() can
 * compare them.
 *
 * @lock is a class ("mmap_lock", "inode.i_rwsem"), "symbol", "symbol+0x10", "&cache+0x10",
 * "&cache+0x10?" if the slab cache is merged, "unknown" or "other".
 *
 * @cache and @detail are not dimensions. Snapshots have them for filters to use, and views
 * clear them. When the store overflows, it merges rows by dropping dimensions from their
 * keys, and @detail says how far that went.
 */
struct row_key {
	const char *lock;
	const char *cgroup;
	const char *holder_cgroup;
	const char *holder_state;
	const struct frame *caller;
	const struct stack *stack;
	const struct stack *holder_stack;
	const struct stack *user_stack;
	struct actor task;
	struct actor process;
	struct actor holder;
	uint64_t address;		/* or an opaque id if addresses are hidden; 0 if unknown */
	uint64_t cpu;
	const char *cache;		/* the slab cache of a lock named by its class, or NULL */
	uint32_t type;			/* enum lockmon_type */
	uint32_t detail;		/* enum lockmon_detail */
};

/* Which member of union dim_value a dimension uses. */
enum dim_kind {
	DIM_IS_TYPE,		/* none: every key has a type */
	DIM_IS_NAME,
	DIM_IS_FRAME,
	DIM_IS_STACK,
	DIM_IS_ACTOR,
	DIM_IS_NUMBER,
	DIM_IS_ADDRESS,		/* a number that is shown in hexadecimal */
};

union __attribute__((__may_alias__)) dim_value {
	const char *name;
	const struct frame *frame;
	const struct stack *stack;
	struct actor actor;
	uint64_t number;
};

#define DIM_DERIVED		0x1	/* computed by views, and not stored in snapshots */
#define DIM_EXPENSIVE		0x2	/* a capture keeps it only if asked for by name */
#define DIM_OF_EVERY_WAITER	0x4	/* known for waits in progress even if rows lack it */

/**
 * struct dim_info - all that the tool knows about a dimension
 * @name: for --by and headings
 * @key: for JSON, CSV and snapshot files
 * @offset: of its field in struct row_key
 * @size: of that field
 * @kind: the form of its value
 * @protocol: its LOCKMON_DIM_*, or 0 if the module has no such dimension
 * @flags: DIM_DERIVED and so on
 * @needs: other dimensions that must be loaded with it
 * @shown_with: other dimensions that a report adds when it groups by this one
 * @kept_until: the coarsest level of detail at which a merged row still has this dimension
 * @id_key: for a task or process, the JSON key of its id
 * @title: for a stack, its heading under a row, or NULL for none
 */
struct dim_info {
	const char *name;
	const char *key;
	size_t offset;
	size_t size;
	enum dim_kind kind;
	uint32_t protocol;
	uint32_t flags;
	uint32_t needs;
	uint32_t shown_with;
	enum lockmon_detail kept_until;
	const char *id_key;
	const char *title;
};

extern const struct dim_info dim_table[DIM_COUNT];

/* A list of dimensions in the order that the user gave them, and the same as a set. */
struct dim_list {
	uint32_t set;
	size_t count;
	enum dim items[DIM_COUNT];
};

/* Runs with @dim set to each dimension of @set in turn. */
#define for_each_dim(dim, set) \
	for (enum dim dim = dims_first(set); dim < DIM_COUNT; dim = dims_first((set) & -2U << dim))

/* DIM_COUNT if @dims is empty. */
static inline enum dim dims_first(uint32_t dims)
{
	return (enum dim)__builtin_ctz(dims | BIT(DIM_COUNT));
}

/* @key's field for @dim, which is not DIM_TYPE. Write to it only if @key is writable. */
static inline union dim_value *key_value(const struct row_key *key, enum dim dim)
{
	return (union dim_value *)((const char *)key + dim_table[dim].offset);
}

/* Zeroes each dimension that is not in @dims. */
void key_project(struct row_key *key, uint32_t dims);

/* Returns an enum dim, or -1 with an error. */
int dim_parse(const char *name);
/* Appends @dim, unless it is there. */
void dim_list_add(struct dim_list *list, enum dim dim);
void dim_list_add_set(struct dim_list *list, uint32_t dims);
/* Appends the ->shown_with of each dimension in @list, if it is in @available. */
void dim_list_add_shown(struct dim_list *list, uint32_t available);
/* "lock,type,stack", with that @separator. The caller frees it. */
char *dims_text(uint32_t dims, const char *separator);

/* Sets of dimensions, from the table. */
uint32_t dims_of_kind(enum dim_kind kind);
uint32_t dims_with_flag(uint32_t flag);
/* Those that a capture keeps by default. */
uint32_t dims_default(void);
/* The dimensions that a merged row no longer has at this enum lockmon_detail. */
uint32_t dims_lost_at(unsigned int detail);
/* The dimensions that a snapshot must store for a report to group by @dims. */
uint32_t dims_stored_for(uint32_t dims);
/* The same, plus their ->needs and ->shown_with. */
uint32_t dims_loaded_for(uint32_t dims);

/* Convert between sets of enum dim and of LOCKMON_DIM_*. Bits with no match are dropped. */
uint64_t dims_to_protocol(uint32_t dims);
uint32_t dims_from_protocol(uint64_t bits);

#endif
