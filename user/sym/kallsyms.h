/* SPDX-License-Identifier: GPL-2.0 */
/* Reads symbols in the text format of /proc/kallsyms and System.map. */
#ifndef LOCKMON_SYM_KALLSYMS_H
#define LOCKMON_SYM_KALLSYMS_H

#include "sym/ksym_table.h"

/* Reads every symbol in a user's file. Returns 0, or -1 with an error. */
int kallsyms_read_file(struct ksym_table *table, const char *path);

/* The next two read /proc/kallsyms, and add nothing if it cannot be opened. */

/* Reads the variables. Unless @whole, stops after the zero-based per-CPU ones. */
void kallsyms_read_data(struct ksym_table *table, const char *path, bool whole);
/* Reads every symbol that is not in a module. */
void kallsyms_read_builtin(struct ksym_table *table, const char *path);

#endif
