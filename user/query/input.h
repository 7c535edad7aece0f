/* SPDX-License-Identifier: GPL-2.0 */
/* The text of an input file, read whole and decompressed if need be. */
#ifndef LOCKMON_QUERY_INPUT_H
#define LOCKMON_QUERY_INPUT_H

#include "util/util.h"

/* Set @path, which is borrowed, and zero the rest. It owns @text. */
struct input_file {
	const char *path;	/* "-" is stdin */
	char *text;
	size_t length;
	bool rereadable;	/* it is a regular file, not a pipe */
};

/* Reads the text, unless it is still in memory. Returns 0, or -1 with an error. */
int input_read(struct input_file *input);
/* Frees the text. The next input_read() reads it again. */
void input_release(struct input_file *input);
/* The path, or "stdin", for use in messages. */
const char *input_name(const struct input_file *input);

#endif
