// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "query/output.h"
#include "util/error.h"

#define SPARE_SUFFIX ".json"

static int cannot_write(const struct output *output)
{
	return fail("cannot write %s: %m", output->name);
}

static int open_stream(struct output *output, int fd)
{
	if (fd < 0)
		return cannot_write(output);
	output->stream = allocated(fdopen(fd, "w"));
	return 0;
}

/* Duplicates @fd, so that the stream is buffered even for stderr, and is ours to close. */
static int open_duplicate(struct output *output, int fd)
{
	return open_stream(output, fcntl(fd, F_DUPFD_CLOEXEC, 3));
}

/* These paths lead to a file that a process has open, so it must not be replaced by a rename. */
static bool names_descriptor(const char *path)
{
	static const char *const prefixes[] = { "/dev/std", "/dev/fd/", "/proc/" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (!strncmp(path, prefixes[i], strlen(prefixes[i])))
			return true;
	}
	return false;
}

static mode_t default_mode(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

/* Opens a temporary file in @path's directory. @old is the file now at @path, or NULL. */
static int open_temporary(struct output *output, const char *path, const struct stat *old,
			  enum output_kind kind)
{
	if (old && access(path, W_OK))
		return cannot_write(output);
	output->target = old ? realpath(path, NULL) : xstrdup(path);
	if (!output->target)
		return cannot_write(output);
	output->temporary = xasprintf("%.*s.lockmon-XXXXXX",
				      (int)(basename(output->target) - output->target),
				      output->target);
	output->kind = kind;
	output->replaces = old;
	output->old = old ? *old : (struct stat){};
	return open_stream(output, mkostemp(output->temporary, O_CLOEXEC));
}

static int open_path(struct output *output, const char *path, enum output_kind kind)
{
	struct stat old;

	if (!strcmp(path, "/dev/stdout"))
		return open_duplicate(output, STDOUT_FILENO);
	if (stat(path, &old))
		return errno == ENOENT && *basename(path) ?
		       open_temporary(output, path, NULL, kind) : cannot_write(output);
	if (S_ISREG(old.st_mode) && !names_descriptor(path))
		return open_temporary(output, path, &old, kind);
	return open_stream(output, open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC));
}

static void ignore_signal(int signal)
{
}

int output_open(struct output *output, const char *path, FILE *fallback, enum output_kind kind)
{
	int fd = path ? STDOUT_FILENO : fileno(fallback);

	/*
	 * Make a write past RLIMIT_FSIZE fail instead of killing us, so that we can clean
	 * up. Use a handler because the command would inherit SIG_IGN.
	 */
	signal(SIGXFSZ, ignore_signal);
	*output = (struct output){ .name = path };
	if (!path || !strcmp(path, "-")) {
		output->name = fd == STDOUT_FILENO ? "to stdout" : "to stderr";
		return open_duplicate(output, fd);
	}
	if (!open_path(output, path, kind))
		return 0;
	output_close(output);
	return -1;
}

int output_open_spare(struct output *output, const char *directory)
{
	char *path = xasprintf("%s/lockmon-XXXXXX" SPARE_SUFFIX, directory);

	*output = (struct output){ .name = path, .temporary = path };
	return open_stream(output, mkostemps(path, (int)strlen(SPARE_SUFFIX), O_CLOEXEC));
}

static void set_owner_and_mode(const struct output *output)
{
	const struct stat *old = &output->old;
	int fd = fileno(output->stream);
	struct stat own;

	/*
	 * A sandbox may deny fchown() even if it would change nothing. Only root can change
	 * a file's owner, so a failure is expected for anyone else.
	 */
	if (output->replaces && !fstat(fd, &own) &&
	    (own.st_uid != old->st_uid || own.st_gid != old->st_gid) &&
	    fchown(fd, old->st_uid, old->st_gid) && !geteuid())
		notice("cannot keep the owner of %s: %m", output->name);
	if (fchmod(fd, output->replaces ? old->st_mode & 0777 : default_mode()))
		notice("cannot set the mode of %s: %m", output->name);
}

/* An empty file, such as mktemp makes, is not worth keeping. */
static int keep_old(const struct output *output)
{
	char *path = xasprintf("%s.old", output->target);
	int err = 0;

	if (output->old.st_size && rename(output->target, path) && errno != ENOENT)
		err = fail("cannot keep the earlier %s as %s: %m", output->name, path);
	free(path);
	return err;
}

static int move_into_place(const struct output *output)
{
	if (output->kind == OUTPUT_RECORDING && keep_old(output))
		return -1;
	return rename(output->temporary, output->target) ? cannot_write(output) : 0;
}

int output_commit(struct output *output)
{
	if (fflush(output->stream) || ferror(output->stream))
		return cannot_write(output);
	if (!output->temporary)
		return 0;
	if (output->target && output->kind == OUTPUT_REPORT)
		set_owner_and_mode(output);
	if (fsync(fileno(output->stream)))
		return cannot_write(output);
	if (output->target && move_into_place(output))
		return -1;
	/* A spare file stays where it is, and ->name is its path. */
	if (output->target)
		free(output->temporary);
	else
		output->target = output->temporary;
	output->temporary = NULL;
	return 0;
}

void output_close(struct output *output)
{
	if (output->stream) {
		fclose(output->stream);
		if (output->temporary)
			unlink(output->temporary);
	}
	free(output->temporary);
	free(output->target);
	*output = (struct output){};
}

bool output_is_stdout(const char *path)
{
	return !path || !strcmp(path, "-") || !strcmp(path, "/dev/stdout");
}
