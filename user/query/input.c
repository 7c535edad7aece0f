// SPDX-License-Identifier: GPL-2.0
#include "query/input.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "snapshot/file.h"
#include "util/error.h"

#define FIRST_READ 65536

static bool is_stdin(const struct input_file *input)
{
	return !strcmp(input->path, "-");
}

const char *input_name(const struct input_file *input)
{
	return is_stdin(input) ? "stdin" : input->path;
}

static int too_large(void)
{
	return fail("the file is larger than the limit of %ld MiB", SNAPSHOT_MAX_BYTES >> 20);
}

static int check_stream(gzFile in)
{
	int error;

	gzerror(in, &error);
	if (error == Z_ERRNO)
		return fail("%m");
	return error ? fail("the compressed file is damaged or cut short") : 0;
}

static int read_stream(struct input_file *input, gzFile in, off_t file_size)
{
	size_t room = FIRST_READ;

	for (;;) {
		input->text = xreallocarray(input->text, room, 1);
		input->length += gzfread(input->text + input->length, 1, room - input->length, in);
		if (check_stream(in))
			return -1;
		if (input->length < room)
			return 0;
		/* Check the first block, so that a huge file of the wrong kind fails early. */
		if (room == FIRST_READ && snapshot_sniff(input->text, input->length))
			return -1;
		if (input->length > SNAPSHOT_MAX_BYTES || file_size > SNAPSHOT_MAX_BYTES)
			return too_large();
		room = MIN(MAX(2 * room, (size_t)file_size + 1), SNAPSHOT_MAX_BYTES + 1);
	}
}

int input_read(struct input_file *input)
{
	struct stat status;
	int fd, err;
	gzFile in;

	if (input->text)
		return 0;
	fd = is_stdin(input) ? dup(STDIN_FILENO) : open(input->path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return fail("%m");
	/* zlib passes a file that is not compressed through unchanged. */
	in = allocated(gzdopen(fd, "r"));
	if (isatty(fd)) {
		err = fail("it is a terminal, not a snapshot");
	} else if (fstat(fd, &status)) {
		err = fail("%m");
	} else {
		input->rereadable = S_ISREG(status.st_mode) && !is_stdin(input);
		err = read_stream(input, in, status.st_size);
	}
	gzclose(in);
	return err;
}

void input_release(struct input_file *input)
{
	free(input->text);
	input->text = NULL;
	input->length = 0;
}
