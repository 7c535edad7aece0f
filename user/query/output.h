/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writing a report without losing an earlier one. A regular file is written
 * beside its place and renamed into it; a device or pipe is written directly.
 */
#ifndef LOCKMON_QUERY_OUTPUT_H
#define LOCKMON_QUERY_OUTPUT_H

#include <stdio.h>

#include "util/util.h"

struct output {
	FILE *stream;
	const char *name;	/* for messages */
	char *target;		/* with @temporary, until the rename */
	char *temporary;
};

/*
 * @path NULL gives @fallback, and "-" stdout. A @secret file is for its owner
 * alone; another keeps the mode of the one that it replaces.
 */
int output_open(struct output *output, const char *path, FILE *fallback, bool secret);
/* For a command whose fallback is stdout. */
bool output_is_stdout(const char *path);
/* Puts what is written so far in place, or fails. More may follow. */
int output_commit(struct output *output);
/* Without a commit, the earlier file stays as it was. */
void output_close(struct output *output);

#endif
