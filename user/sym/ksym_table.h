/* SPDX-License-Identifier: GPL-2.0 */
/* A table of kernel symbols. For use within sym/, from one thread. */
#ifndef LOCKMON_SYM_KSYM_TABLE_H
#define LOCKMON_SYM_KSYM_TABLE_H

#include "uapi/lockmon.h"
#include "util/util.h"

#define KSYM_BUILD_ID_SIZE 129

struct ksym {
	uint64_t address;	/* 0 for every symbol if the host hides addresses */
	uint64_t size;		/* the distance to the next symbol, if the file has no sizes */
	uint32_t name;		/* an offset into the table's names */
	bool in_module;
	bool is_function;
};

/* A zeroed table is empty. It owns its items and names. */
struct ksym_table {
	struct ksym *items;	/* sorted by address once the table is finished */
	size_t count;
	char *names;
	size_t names_size;
	size_t names_room;
	uint64_t percpu_start;
	uint64_t percpu_end;	/* 0 if not known */
	size_t leading;		/* names below this offset were listed before any function */
	struct lockmon_range code;	/* _stext to _etext, before relocation */
	uint64_t anchor;	/* the address of sprint_symbol(), before relocation */
	char build_id[KSYM_BUILD_ID_SIZE];	/* in hex; empty if not known */
};

static inline bool is_kernel_address(uint64_t address)
{
	return address >> 63;
}

/* Appends @symbol, with a copy of @name. */
void ksym_table_add(struct ksym_table *table, struct ksym symbol, const char *name);
/* Sorts the symbols by address, and gives a size to those that have none. */
void ksym_table_finish(struct ksym_table *table);
void ksym_table_release(struct ksym_table *table);

#endif
