// SPDX-License-Identifier: GPL-2.0
#include "util/in_root.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/util.h"

/* Each link and each ".." starts the walk again. */
#define MAX_WALKS 64

/*
 * Follows @path from @root. At a link or a "..", it stops and sets *@rewritten to the same path
 * without that. The kernel never follows either, as a rename could then lead it out of @root.
 */
static int walk(int root, const char *path, char **rewritten)
{
	int at = openat(root, ".", O_PATH | O_CLOEXEC), next, parent = 0, start;
	const char *rest = path + strspn(path, "/");
	char target[PATH_MAX], *name;
	ssize_t size;

	for (; at >= 0 && *rest && !*rewritten; rest += strspn(rest, "/")) {
		start = rest - path;
		rest = strchrnul(rest, '/');
		name = xasprintf("%.*s", (int)(rest - path) - start, path + start);
		next = strcmp(name, "..") ? openat(at, name, O_PATH | O_NOFOLLOW | O_CLOEXEC) : -1;
		size = next < 0 ? -1 : readlinkat(next, "", target, sizeof(target));
		if (!strcmp(name, ".."))
			*rewritten = xasprintf("%.*s%s", parent, path, rest);
		else if (size > 0)
			*rewritten = xasprintf("%.*s%.*s%s", *target == '/' ? 0 : start, path, (int)size,
					       target, rest);
		else if (strcmp(name, "."))
			parent = start;
		free(name);
		close(at);
		at = next;
	}
	return at;
}

int find_in_root(int root, const char *path)
{
	char *given = xstrdup(path), *rewritten;
	int found = -1;

	for (int walks = 0; given && walks < MAX_WALKS && strlen(given) < PATH_MAX; walks++) {
		rewritten = NULL;
		found = walk(root, given, &rewritten);
		if (rewritten && found >= 0) {
			close(found);
			found = -1;
		}
		free(given);
		given = rewritten;
	}
	free(given);
	return found;
}
