/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Kernel symbols, for two jobs that the module cannot do: finding a lock by name,
 * and naming a lock that the running kernel has no symbol for. Reading
 * /proc/kallsyms is slow, so it is read on demand and only as far as needed.
 *
 * There is no locking. Use it from the main thread, since it interns names.
 */
#ifndef LOCKMON_SYM_KSYMS_H
#define LOCKMON_SYM_KSYMS_H

#include "sym/ksym_table.h"

/* A zeroed struct uses the running kernel's symbols. Free it with ksyms_release(). */
struct ksyms {
	const char *running_path;	/* NULL for /proc/kallsyms */
	const char *notes_path;		/* NULL for /sys/kernel/notes */
	struct ksym_table file;		/* from --vmlinux or --kallsyms, without the functions */
	struct ksym_table running;
	enum { KSYMS_UNREAD, KSYMS_PERCPU, KSYMS_WHOLE } extent;	/* of @running */
};

/*
 * Loads the kernel's symbols from an ELF file, or from text in the format of
 * /proc/kallsyms or System.map. @anchor is the address of sprint_symbol() in the
 * running kernel, or 0 if addresses are hidden. Returns 0, or -1 with an error,
 * as for a file from another build of the kernel.
 */
int ksyms_use_vmlinux(struct ksyms *ksyms, const char *path, uint64_t anchor);
int ksyms_use_kallsyms(struct ksyms *ksyms, const char *path, uint64_t anchor);
void ksyms_release(struct ksyms *ksyms);

/* The next three return the interned name of the lock at @address, or NULL. */

/* @address is a per-CPU symbol's, which is an offset from 0 on some kernels. */
const char *ksyms_name_percpu(struct ksyms *ksyms, uint64_t address);
/* Looks only in the symbol file. */
const char *ksyms_name_static(const struct ksyms *ksyms, uint64_t address);
/* Looks only in /proc/kallsyms, which has variables only with CONFIG_KALLSYMS_ALL. */
const char *ksyms_name_running(struct ksyms *ksyms, uint64_t address);

struct ksym_match {
	uint64_t address;
	uint64_t size;
	bool percpu;
};

/*
 * Finds the variables called @name, ignoring a compiler's suffix such as ".llvm.1".
 * Returns how many there are, and stores them in *@matches, which the caller frees.
 */
size_t ksyms_find(struct ksyms *ksyms, const char *name, struct ksym_match **matches);

#endif
