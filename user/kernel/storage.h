/* SPDX-License-Identifier: GPL-2.0 */
/* What the host says about its file systems and devices, to explain why tasks are stuck. */
#ifndef LOCKMON_KERNEL_STORAGE_H
#define LOCKMON_KERNEL_STORAGE_H

#include <stdint.h>

/* Returns an interned path at which the file system on @device is mounted, or NULL. */
const char *storage_mount_point(uint32_t device);
/* Returns the interned names of the device-mapper volumes that are suspended, or NULL. */
const char *storage_suspended(void);

#endif
