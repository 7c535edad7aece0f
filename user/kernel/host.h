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
/* @path is from the root of perf_event's hierarchy if @v1, else of the unified one. */
int host_cgroup_id(const char *path, bool v1, uint64_t *id);
/* Passes if the host does not list its slab caches. */
int host_check_cache(const char *name);

#endif
