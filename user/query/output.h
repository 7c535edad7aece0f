/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes a report so that a failure cannot destroy an earlier one. For a regular file, it
 * writes a temporary file in the same directory and renames that. A device or pipe is
 * written directly. Functions return 0, or -1 with an error.
 */
#ifndef LOCKMON_QUERY_OUTPUT_H
#define LOCKMON_QUERY_OUTPUT_H

#include <stdio.h>
#include <sys/stat.h>

#include "util/util.h"

enum output_kind {
	OUTPUT_REPORT,		/* keeps the owner and mode of the file that it replaces */
	OUTPUT_PRIVATE,		/* has mode 0600 */
	OUTPUT_RECORDING,	/* the same, and the file that it replaces becomes PATH.old */
};

struct output {
	FILE *stream;
	const char *name;	/* for messages */
	char *target;		/* the path that @temporary is renamed to; both are owned */
	char *temporary;
	enum output_kind kind;
	bool replaces;		/* there is a file at @target, which @old describes */
	struct stat old;
};

/* Opens @path, which is borrowed. "-" means stdout, and NULL means @fallback. */
int output_open(struct output *output, const char *path, FILE *fallback, enum output_kind kind);
/* Opens a new private file in @directory, whose path is ->name. Close it even on failure. */
int output_open_spare(struct output *output, const char *directory);
/* Whether @path means stdout, given that stdout is the fallback. */
bool output_is_stdout(const char *path);
/* Flushes the output and renames it into place. More can be written and committed later. */
int output_commit(struct output *output);
/* If nothing was committed, this leaves the earlier file untouched. */
void output_close(struct output *output);

#endif
