// SPDX-License-Identifier: GPL-2.0
#include "doctor/host.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <zlib.h>

/* Enough for /proc/kallsyms, which is the largest file that doctor reads. */
#define MAX_FILE_SIZE (64U << 20)
#define BLANKS " \t\r\n"

char *host_own(struct host *host, char *text)
{
	host->strings = grow(host->strings, host->string_count, sizeof(*host->strings));
	host->strings[host->string_count++] = text;
	return text;
}

static char *locate(struct host *host, const char *path)
{
	const char *mark = strchrnul(path, '@');

	return host_own(host, xasprintf("%s%.*s%s%s", host->root, (int)(mark - path), path,
					*mark ? host->release : "", *mark ? mark + 1 : ""));
}

bool host_exists(struct host *host, const char *path)
{
	return !access(locate(host, path), F_OK);
}

/* Closes @file, which may be NULL. */
static const char *read_all(struct host *host, gzFile file, size_t *size)
{
	size_t length = 0, room = 2048;
	char *text = NULL;

	do {
		room *= 2;
		text = xreallocarray(text, room + 1, 1);
		length += gzfread(text + length, 1, room - length, file);
	} while (length == room && room < MAX_FILE_SIZE);
	gzclose(file);
	text[length] = '\0';
	if (size)
		*size = length;
	return host_own(host, text);
}

const char *host_read(struct host *host, const char *path, size_t *size)
{
	return read_all(host, gzopen(locate(host, path), "re"), size);
}

static const char *prefix(struct host *host, const char *text, size_t length)
{
	return host_own(host, xasprintf("%.*s", (int)length, text));
}

const char *host_line(struct host *host, const char *path)
{
	const char *text = host_read(host, path, NULL);

	return prefix(host, text, strcspn(text, "\n"));
}

/* What follows @key on the last line that starts with it, indented or not. */
static const char *after_key(const char *text, const char *key)
{
	const char *rest = "";

	for (; *text; text = strchrnul(text, '\n')) {
		text += strspn(text, BLANKS);
		if (!strncmp(text, key, strlen(key)))
			rest = text + strlen(key);
	}
	return rest;
}

/* The value in a line such as "signer:  a key". */
static const char *field(struct host *host, const char *text, const char *key)
{
	const char *value = after_key(text, key);

	value += strspn(value, " \t");
	return prefix(host, value, strcspn(value, "\n"));
}

const char *host_setting(struct host *host, const char *pattern, const char *key)
{
	const char *value = "", *later, *ends;
	glob_t files = {};

	glob(locate(host, pattern), GLOB_BRACE, NULL, &files);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		later = after_key(read_all(host, gzopen(files.gl_pathv[i], "re"), NULL), key);
		value = *later ? later : value;
	}
	globfree(&files);
	ends = *value == '"' ? "\"\n" : *value == '\'' ? "'\n" : BLANKS;
	value += strspn(value, "\"'") > 0;
	return prefix(host, value, strcspn(value, ends));
}

const char *host_newest(struct host *host, const char *pattern)
{
	const char *located = locate(host, pattern), *newest = "";
	size_t before = strcspn(located, "*"), around = strlen(located) - 1;
	glob_t matches;

	if (glob(located, GLOB_NOSORT, NULL, &matches))
		return newest;
	for (size_t i = 0; i < matches.gl_pathc; i++) {
		const char *match = matches.gl_pathv[i];
		const char *part = prefix(host, match + before, strlen(match) - around);

		if (strverscmp(part, newest) > 0)
			newest = part;
	}
	globfree(&matches);
	return newest;
}

bool host_config(struct host *host, const char *name)
{
	return *after_key(host->config, host_own(host, xasprintf("CONFIG_%s=", name)));
}

bool host_in_user_namespace(struct host *host)
{
	const char *map = host_line(host, "/proc/self/uid_map");

	return *map && !strstr(map, " 4294967295");
}

bool host_capable(struct host *host, unsigned int capability)
{
	const char *set = field(host, host_read(host, "/proc/self/status", NULL), "CapEff:");

	return (strtoull(set, NULL, 16) >> capability & 1) && !host_in_user_namespace(host);
}

/* Runs modinfo, which knows modprobe's search path and all module compression formats. */
static void describe_module(struct host *host)
{
	const char *command = locate(host, "/sbin/modinfo lockmon 2>/dev/null");
	FILE *modinfo = popen(command, "re");
	const char *text = "";

	if (modinfo) {
		text = read_all(host, gzdopen(dup(fileno(modinfo)), "r"), NULL);
		/* If the file was deleted after depmod, modinfo prints its name but fails. */
		if (pclose(modinfo) > 0)
			text = "";
	}
	host->module = (struct module_file){
		.path = field(host, text, "filename:"),
		.version = field(host, text, "version:"),
		.signer = field(host, text, "signer:"),
		.is_signed = *field(host, text, "sig_id:"),
	};
}

void host_open(struct host *host, const char *root)
{
	static const char *const configs[] = {
		"/proc/config.gz", "/boot/config-@", "/lib/modules/@/config",
		"/lib/modules/@/build/.config",
	};

	*host = (struct host){ .root = root, .config = "" };
	host->release = host_line(host, "/proc/sys/kernel/osrelease");
	for (size_t i = 0; i < ARRAY_SIZE(configs) && !*host->config; i++)
		host->config = host_read(host, configs[i], NULL);
	describe_module(host);
}

void host_close(struct host *host)
{
	for (size_t i = 0; i < host->string_count; i++)
		free(host->strings[i]);
	free(host->strings);
	*host = (struct host){};
}
