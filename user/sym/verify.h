/* SPDX-License-Identifier: GPL-2.0 */
/* Checks that a symbol file is from the same build as the running kernel. */
#ifndef LOCKMON_SYM_VERIFY_H
#define LOCKMON_SYM_VERIFY_H

#include "sym/ksym_table.h"

/*
 * @file must not have been relocated yet. @shift is the KASLR offset that it
 * implies, or 0 if addresses are hidden. The paths are those of /proc/kallsyms and
 * /sys/kernel/notes. Returns 0, or -1 with the first difference as the error.
 */
int ksym_verify_build(const struct ksym_table *file, uint64_t shift, const char *kallsyms_path,
		      const char *notes_path);

#endif
