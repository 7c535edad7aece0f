/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The paths of recently removed cgroups. Built only with CONFIG_CGROUPS.
 *
 * Probe context. The cgroup_rmdir probe is the only writer, and the kernel serialises its
 * calls. naming/cgroup.c owns the ring, and reads it under RCU.
 */
#ifndef LM_PROBE_NAMING_CGROUP_H
#define LM_PROBE_NAMING_CGROUP_H

#include "compat/cgroup.h"

#define LM_CGROUP_PATH_LEN 1024
#define LM_REMOVED_CGROUPS 64

/* A container may be removed before the fold has named the waits that it made. */
struct lm_removed_cgroups {
	unsigned int next;
	struct {
		u64 id;
		char path[LM_CGROUP_PATH_LEN];
	} cgroups[LM_REMOVED_CGROUPS];
};

extern struct lm_removed_cgroups __rcu *lm_removed_cgroups;

/*
 * Saves the path of a cgroup that is being removed. Returns true when the captures should
 * fold, so that they use the oldest paths before those are overwritten.
 */
bool lm_cgroup_remember(struct cgroup *cgroup, const char *path);

#endif /* LM_PROBE_NAMING_CGROUP_H */
