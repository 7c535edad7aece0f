/* SPDX-License-Identifier: GPL-2.0 */
/* Replaces the module's header, which reads the kernel's cgroup structures. */
#ifndef LM_NAMING_CGROUP_H
#define LM_NAMING_CGROUP_H

#include "uapi/lockmon.h"

/* From these numbers on, cgroups have paths as long as a container's, and have been removed. */
#define FIRST_CONTAINER	     500000
#define FIRST_REMOVED_CGROUP 1000000

bool lm_cgroup_path(u64 id, char path[LOCKMON_MAX_PATH]);
bool lm_cgroup_exists(u64 id);

#endif /* LM_NAMING_CGROUP_H */
