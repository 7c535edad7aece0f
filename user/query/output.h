/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes a report so that a failure cannot destroy an earlier one. For a regular file, it
 * writes a temporary file in the same directory and renames that. A device or pipe is
 * written directly. Functions return 0, or -1 with an error.
 */
#ifndef LOCKMON_QUERY_OUTPUT_H
#define LOCKMON_QUERY_OUTPUT_H

#include <stdio.h>

#include "util/util.h"

struct output {
	FILE *stream;
	const char *name;	/* for messages */
	char *target;		/* the path that @temporary is renamed to; both are owned */
	char *temporary;
};

/*
 * Opens @path, which is borrowed. "-" means stdout, and NULL means @fallback. A @secret
 * file gets mode 0600. Any other keeps the owner and mode of the file that it replaces.
 */
int output_open(struct output *output, const char *path, FILE *fallback, bool secret);
/* Whether @path means stdout, given that stdout is the fallback. */
bool output_is_stdout(const char *path);
/* Flushes the output and renames it into place. More can be written and committed later. */
int output_commit(struct output *output);
/* If nothing was committed, this leaves the earlier file untouched. */
void output_close(struct output *output);

#endif
