/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Looks up, on this host, the things that a filter names. Each function returns
 * 0, or -1 with an error that names what is missing.
 */
#ifndef LOCKMON_KERNEL_HOST_H
#define LOCKMON_KERNEL_HOST_H

#include "model/filter.h"

int host_check_cpus(const struct filter *filter);
int host_check_tasks(const struct filter *filter);
/*
 * @path is in the hierarchy that the module's @features give. With @subpath, it need not exist:
 * *@id is then that of its nearest ancestor that does, and *@subpath is the rest of @path.
 */
int host_cgroup_id(const char *path, uint32_t features, uint64_t *id, const char **subpath);
/* Checks that a slab cache exists. It succeeds if the host has no list of them in sysfs. */
int host_check_cache(const char *name);

#endif
