/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading a host's files. Each path is taken below host.root, and in each "@"
 * stands for the kernel's release. What cannot be read counts as absent.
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
	/* Every string handed out, until host_close(). */
	char **strings;
	size_t string_count;
};

/* @root is "" for this host. It reaches a shell, so it must be trusted. */
void host_open(struct host *host, const char *root);
void host_close(struct host *host);

/* Has @text freed by host_close(), and returns it. */
char *host_keep(struct host *host, char *text);

bool host_has(struct host *host, const char *path);
/* A file's content, unzipped and with a NUL added. @size may be NULL. */
const char *host_read(struct host *host, const char *path, size_t *size);
/* Its first line. */
const char *host_line(struct host *host, const char *path);
/* The value that a file of shell variables gives to @key, which ends in "=". */
const char *host_setting(struct host *host, const char *path, const char *key);
/* The part that "*" stands for in the match of @pattern with the highest version. */
const char *host_newest(struct host *host, const char *pattern);

/* Whether CONFIG_@name is set. */
bool host_config(struct host *host, const char *name);
/* Whether this process has @capability, in the initial user namespace. */
bool host_capable(struct host *host, unsigned int capability);
bool host_in_user_namespace(struct host *host);

#endif
