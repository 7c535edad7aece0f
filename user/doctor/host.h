/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads the host's files for doctor. Each path is relative to host.root, and an "@"
 * in it is replaced by the kernel's release. An unreadable file is treated as empty.
 *
 * The host owns every string that these functions return, until host_close().
 * There is no locking: use a host from one thread.
 */
#ifndef LOCKMON_DOCTOR_HOST_H
#define LOCKMON_DOCTOR_HOST_H

#include "util/util.h"

/* The module that modprobe would load. Strings are empty if there is none. */
struct module_file {
	const char *path;
	const char *version;
	const char *signer;
	bool is_signed;
};

struct host {
	const char *root;
	const char *release;
	const char *config;	/* the kernel's, or empty */
	struct module_file module;
	/* The strings that host_close() will free. */
	char **strings;
	size_t string_count;
};

/* @root is "" for this host. It is passed to a shell, so it must be trusted. */
void host_open(struct host *host, const char *root);
void host_close(struct host *host);

/* Takes ownership of @text, which host_close() will free. Returns @text. */
char *host_own(struct host *host, char *text);

bool host_exists(struct host *host, const char *path);
/* Returns a file's content, gunzipped if need be and NUL-terminated. @size may be NULL. */
const char *host_read(struct host *host, const char *path, size_t *size);
/* Returns a file's first line, without the newline. */
const char *host_line(struct host *host, const char *path);
/* Returns the last value of @key, such as "ID=", in the files of shell variables that match. */
const char *host_setting(struct host *host, const char *pattern, const char *key);
/* Expands @pattern, and returns the highest version string that its one "*" matches. */
const char *host_newest(struct host *host, const char *pattern);

/* Whether CONFIG_@name is set. */
bool host_config(struct host *host, const char *name);
/* Whether this process has @capability, in the initial user namespace. */
bool host_capable(struct host *host, unsigned int capability);
bool host_in_user_namespace(struct host *host);

#endif
