// SPDX-License-Identifier: GPL-2.0
#include "kernel/storage.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "model/intern.h"
#include "util/util.h"

/* The kernel writes a space, a tab, a newline or a backslash as three octal digits. */
static const char *unescaped(char *path)
{
	char *to = path;

	for (const char *from = path; *from; to++) {
		unsigned int byte;

		if (*from == '\\' && sscanf(from + 1, "%3o", &byte) == 1 && strlen(from) >= 4) {
			*to = (char)byte;
			from += 4;
		} else {
			*to = *from++;
		}
	}
	return intern_bytes(path, (size_t)(to - path));
}

const char *storage_mount_point(uint32_t device)
{
	FILE *mounts = fopen("/proc/self/mountinfo", "re");
	const char *found = NULL;
	char *line = NULL, *path;
	size_t size;

	while (mounts && !found && getline(&line, &size, mounts) > 0) {
		unsigned int major, minor;

		if (sscanf(line, "%*u %*u %u:%u %*s %ms", &major, &minor, &path) != 3)
			continue;
		if (makedev(major, minor) == device)
			found = unescaped(path);
		free(path);
	}
	free(line);
	if (mounts)
		fclose(mounts);
	return found;
}

/* Returns the first line of the file @name, which is in the same directory as @sibling. */
static const char *attribute(const char *sibling, const char *name)
{
	char *path = xasprintf("%.*s/%s", (int)(strrchr(sibling, '/') - sibling), sibling, name);
	FILE *file = fopen(path, "re");
	char text[256] = "";

	free(path);
	if (file && !fgets(text, sizeof(text), file))
		*text = '\0';
	if (file)
		fclose(file);
	return intern_bytes(text, strcspn(text, "\n"));
}

const char *storage_suspended(void)
{
	const char *result;
	char *names = NULL;
	glob_t found = {};

	glob("/sys/block/dm-*/dm/suspended", 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		if (*attribute(found.gl_pathv[i], "suspended") == '1')
			names = join(names, ", ", attribute(found.gl_pathv[i], "name"));
	globfree(&found);
	result = intern_known(names);
	free(names);
	return result;
}
