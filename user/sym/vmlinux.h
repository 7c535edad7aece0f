/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the symbol table and the build id of an uncompressed kernel image. */
#ifndef LOCKMON_SYM_VMLINUX_H
#define LOCKMON_SYM_VMLINUX_H

#include "sym/ksym_table.h"

/* Returns 0, or -1 with an error. */
int vmlinux_read(struct ksym_table *table, const char *path);

/* Writes the GNU build id in these ELF @notes to @hex. Leaves @hex alone if there is none. */
void notes_build_id(const uint8_t *notes, size_t size, char hex[KSYM_BUILD_ID_SIZE]);

#endif
