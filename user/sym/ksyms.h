/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Kernel symbols, for what the module cannot do itself: find a lock by name, and
 * name one where the kernel has no symbol for it. Reading /proc/kallsyms is
 * slow, so no more of it is read than a question needs.
 */
#ifndef LOCKMON_SYM_KSYMS_H
#define LOCKMON_SYM_KSYMS_H

#include "uapi/lockmon.h"
#include "util/util.h"

struct ksym {
	uint64_t address;	/* 0 for all if the host hides them */
	uint64_t size;		/* if the file has none, as far as the next symbol */
	uint32_t name;		/* where in the table's names */
	bool in_module;
};

/* Once read, it is rid of the code, which names no lock. Zero is empty. */
struct ksym_table {
	struct ksym *items;	/* by address */
	size_t count;
	char *names;
	size_t names_size;
	size_t names_room;
	uint64_t percpu_start;
	uint64_t percpu_end;	/* 0 if not known */
	size_t leading;		/* bytes of names that came before any code */
	struct lockmon_range code;	/* in a file, before it was moved */
	uint64_t anchor;	/* of sprint_symbol() */
};

/* Zero uses the running kernel's symbols. */
struct ksyms {
	const char *running_path;	/* NULL for /proc/kallsyms */
	struct ksym_table file;
	struct ksym_table running;
	enum { KSYMS_UNREAD, KSYMS_PERCPU, KSYMS_WHOLE } extent;
};

/*
 * Takes the kernel's own symbols from an ELF file, or from text in the format of
 * /proc/kallsyms or System.map. @anchor is where sprint_symbol() is now, or 0 if
 * that is hidden. Returns 0, or -1 with an error.
 */
int ksyms_use_vmlinux(struct ksyms *ksyms, const char *path, uint64_t anchor);
int ksyms_use_kallsyms(struct ksyms *ksyms, const char *path, uint64_t anchor);
void ksyms_release(struct ksyms *ksyms);

/* A lock's interned name, or NULL. Per-CPU symbols may start from 0. */
const char *ksyms_name_percpu(struct ksyms *ksyms, uint64_t address);
const char *ksyms_name_static(const struct ksyms *ksyms, uint64_t address);
/* By the running kernel's own list, which must have data symbols. */
const char *ksyms_name_running(struct ksyms *ksyms, uint64_t address);

struct ksym_match {
	uint64_t address;
	uint64_t size;
	bool percpu;
};

/*
 * Finds the objects called @name, with or without a compiler's suffix. Returns
 * how many there are, in *@matches, which the caller frees.
 */
size_t ksyms_find(struct ksyms *ksyms, const char *name, struct ksym_match **matches);

/* For the readers of each kind of file. */
void ksym_table_add(struct ksym_table *table, struct ksym symbol, const char *name);
int vmlinux_read(struct ksym_table *table, const char *path);

#endif
