/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From a cgroup's id to the cgroup or its path. Process context. Look-ups use RCU and
 * need no lock from the caller. Built only with CONFIG_CGROUPS.
 */
#ifndef LM_NAMING_CGROUP_H
#define LM_NAMING_CGROUP_H

#include "probe/naming/cgroup.h"

/* Returns the cgroup with a reference, which lm_cgroup_put() drops, or NULL. */
struct cgroup *lm_cgroup_get(u64 id, bool v1);
/* Finds the path of a cgroup that exists or was recently removed. */
bool lm_cgroup_path(u64 id, bool v1, char path[LM_CGROUP_PATH_LEN]);

/* These allocate and free the ring of removed cgroups. The caller serialises them. */
int lm_cgroup_start(void);
void lm_cgroup_stop(void);

#endif /* LM_NAMING_CGROUP_H */
