/* SPDX-License-Identifier: GPL-2.0 */
/* The newest names of what the fixture uses, for older kernels. */
#ifndef LOCKFIX_COMPAT_H
#define LOCKFIX_COMPAT_H

#include <linux/mm.h>
#include <linux/seq_file.h>

/* Each of these macros came with the change that it stands for. */
#ifndef MMAP_LOCK_INITIALIZER
#define MMAP_LOCK(mm)	(&(mm)->mmap_sem)
#else
#define MMAP_LOCK(mm)	(&(mm)->mmap_lock)
#endif

#endif
