// SPDX-License-Identifier: GPL-2.0
#include "kernel/host.h"

#include <errno.h>
#include <mntent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "util/error.h"

#define SLAB_DIRECTORY "/sys/kernel/slab"

int host_check_cpus(const struct filter *filter)
{
	uint32_t possible = filter->cpus.count ? (uint32_t)get_nprocs_conf() : 0;

	for (size_t i = 0; i < filter->cpus.count; i++)
		if (filter->cpus.items[i] >= possible)
			return fail("there is no CPU %u: this host has CPUs 0-%u",
				    filter->cpus.items[i], possible - 1);
	return 0;
}

/* Signal 0 only checks that the task exists. Unlike /proc, it always uses our pid namespace. */
static bool thread_exists(uint32_t id)
{
	return (pid_t)id > 0 && (!kill((pid_t)id, 0) || errno != ESRCH);
}

int host_check_tasks(const struct filter *filter)
{
	for (size_t i = 0; i < filter->pids.count; i++) {
		uint32_t pid = filter->pids.items[i];

		if (!thread_exists(pid))
			return fail("there is no process %u", pid);
		if (syscall(SYS_tgkill, pid, pid, 0) && errno == ESRCH)
			return fail("%u is a thread, not a process: give it to --tid", pid);
	}
	for (size_t i = 0; i < filter->tids.count; i++)
		if (!thread_exists(filter->tids.items[i]))
			return fail("there is no thread %u", filter->tids.items[i]);
	return 0;
}

/* Returns the mount point, to be freed, or NULL. @option is NULL for the unified hierarchy. */
static char *find_hierarchy(const char *option)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;
	char *directory = NULL;

	if (!mounts)
		return NULL;
	while (!directory && (mount = getmntent(mounts)))
		if (!strcmp(mount->mnt_type, option ? "cgroup" : "cgroup2") &&
		    (!option || hasmntopt(mount, option)))
			directory = xstrdup(mount->mnt_dir);
	endmntent(mounts);
	return directory;
}

/* Cuts @directory back, but not to less than @least bytes, until it exists. */
static int stat_ancestor(char *directory, size_t least, struct stat *status)
{
	while (stat(directory, status)) {
		char *slash = strrchr(directory + least, '/');

		if (errno != ENOENT || !slash)
			return -1;
		*slash = '\0';
	}
	return 0;
}

int host_cgroup_id(const char *path, uint32_t features, uint64_t *id, const char **subpath)
{
	const char *option = features & LOCKMON_F_CGROUP_SYSTEMD ? "name=systemd" :
			     features & LOCKMON_F_CGROUP_V1 ? "perf_event" : NULL;
	char *hierarchy = find_hierarchy(option), *directory;
	struct stat root, cgroup;
	int result = 0;

	if (!hierarchy)
		return fail("cannot find cgroup '%s': the %s hierarchy is not mounted", path,
			    option ?: "cgroup2");

	directory = xasprintf("%s%s", hierarchy, path);
	if (stat(hierarchy, &root) ||
	    stat_ancestor(directory, strlen(subpath ? hierarchy : directory), &cgroup))
		result = fail("there is no cgroup '%s' (%s: %m)", path, directory);
	else if (!S_ISDIR(cgroup.st_mode) || cgroup.st_dev != root.st_dev)
		result = fail("'%s' is not a cgroup in %s", path, hierarchy);
	else
		*id = cgroup.st_ino;
	if (subpath)
		*subpath = path + strlen(directory) - strlen(hierarchy);
	free(directory);
	free(hierarchy);
	return result;
}

int host_check_cache(const char *name)
{
	char *path = xasprintf(SLAB_DIRECTORY "/%s", name);
	bool missing = !*name || (access(path, F_OK) && errno == ENOENT &&
				  !access(SLAB_DIRECTORY, F_OK));

	free(path);
	return missing ? fail("unknown lock '&%s': there is no such slab cache", name) : 0;
}
