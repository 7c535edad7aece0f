/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps the table of cgroups for as long as anything uses it, and names cgroups by it. Process
 * context; the lock is inside. Built only with CONFIG_CGROUPS.
 */
#ifndef LM_NAMING_CGROUP_H
#define LM_NAMING_CGROUP_H

#include "probe/naming/cgroup.h"
#include "uapi/lockmon.h"

/* Returns the LOCKMON_F_* flag for the hierarchy that a new capture would use, if it has one. */
u32 lm_cgroups_features(void);

/* Returns the memory that the table takes. */
size_t lm_cgroups_size(void);

/* The first user chooses the hierarchy. This waits for no lock, and the table starts empty. */
int lm_cgroups_get(void);

/* Call this once the caller's probes can no longer be running. */
void lm_cgroups_put(void);

/* The rest are for users of the table. */

/* Adds all cgroups that exist. Probes must already be adding the new ones. */
void lm_cgroups_fill(void);

/*
 * A removed cgroup is let go in two steps, with its waits named in between. The first marks those
 * that have been removed so far, and returns whether there are any. The caller serialises.
 */
bool lm_cgroups_mark_expiring(void);
bool lm_cgroups_are_expiring(void);
void lm_cgroups_expire(void);

/* Finds the path of a cgroup that exists or was recently removed. */
bool lm_cgroup_path(u64 id, char path[LOCKMON_MAX_PATH]);
bool lm_cgroup_exists(u64 id);

#endif /* LM_NAMING_CGROUP_H */
