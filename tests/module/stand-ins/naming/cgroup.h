/* SPDX-License-Identifier: GPL-2.0 */
/* Replaces the module's header, which reads the kernel's cgroup structures. */
#ifndef LM_NAMING_CGROUP_H
#define LM_NAMING_CGROUP_H

#define LM_CGROUP_PATH_LEN 1024

bool lm_cgroup_path(u64 id, bool v1, char path[LM_CGROUP_PATH_LEN]);

#endif /* LM_NAMING_CGROUP_H */
