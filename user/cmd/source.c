// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/live.h"
#include "cmd/output.h"
#include "cmd/source.h"
#include "snapshot/file.h"
#include "util/error.h"

#define FIRST_READ 65536

/* Where the reports of one run go. */
struct sink {
	struct options options;		/* a copy, whose style follows the run */
	struct output output;
	report_fn report;
	FILE *fallback;
};

static int too_large(void)
{
	return fail("the file is larger than the limit of %ld MiB", SNAPSHOT_MAX_BYTES >> 20);
}

/* @text is the caller's to free, also after a failure. */
static int read_all(FILE *in, char **text, size_t *length)
{
	size_t room = FIRST_READ;
	struct stat status;

	if (isatty(fileno(in)))
		return fail("it is a terminal, not a snapshot");
	if (fstat(fileno(in), &status))
		return fail("%m");
	for (;;) {
		*text = xreallocarray(*text, room, 1);
		*length += fread(*text + *length, 1, room - *length, in);
		if (ferror(in))
			return fail("%m");
		if (*length < room)
			return 0;
		if (*length > SNAPSHOT_MAX_BYTES)
			return too_large();
		if (room == FIRST_READ && snapshot_sniff(*text, *length))
			return -1;
		if (status.st_size > SNAPSHOT_MAX_BYTES)
			return too_large();
		room = MIN(MAX(2 * room, (size_t)status.st_size + 1), SNAPSHOT_MAX_BYTES + 1);
	}
}

int source_add_file(struct snapshot *snapshot, const char *path, uint32_t dims)
{
	FILE *in = strcmp(path, "-") ? fopen(path, "re") : stdin;
	char *text = NULL;
	size_t length = 0;
	int err;

	if (!in)
		return fail("%s: %m", path);
	err = read_all(in, &text, &length) || snapshot_read(snapshot, text, length, dims);
	free(text);
	if (in != stdin)
		fclose(in);
	return err ? fail("%s: %s", in == stdin ? "stdin" : path, error_message()) : 0;
}

int source_add_inputs(struct snapshot *snapshot, const struct options *options, uint32_t dims)
{
	dims |= filter_dims(&options->filter, ~0U) | (options->list_waiters ? LOAD_WAITERS : 0);
	/* A stack runs on into user space wherever the file has that. */
	if (dims & BIT(DIM_STACK))
		dims |= BIT(DIM_USER_STACK);
	for (size_t i = 0; i < options->inputs.count; i++) {
		if (source_add_file(snapshot, options->inputs.items[i], dims))
			return -1;
	}
	return options->user_stacks ? snapshot_require(snapshot, BIT(DIM_USER_STACK)) : 0;
}

static int sink_open(struct sink *sink)
{
	const struct options *options = &sink->options;

	if (output_open(&sink->output, options->output, sink->fallback, options->secret_output))
		return -1;
	if (options->format && options->format->binary && isatty(fileno(sink->output.stream)))
		return fail("--format %s is binary; redirect it, or use --output FILE",
			    options->format->name);
	return 0;
}

static int deliver(struct sink *sink, const struct snapshot *snapshot)
{
	if (!sink->output.stream && sink_open(sink))
		return -1;
	if (sink->report(&sink->options, snapshot, sink->output.stream))
		return -1;
	sink->options.style.continued = true;
	return output_commit(&sink->output);
}

static int report_files(struct sink *sink, uint32_t dims)
{
	struct snapshot snapshot = {};
	int err = source_add_inputs(&snapshot, &sink->options, dims) || deliver(sink, &snapshot);

	snapshot_release(&snapshot);
	return err ? -1 : 0;
}

static int report_live(struct sink *sink, uint32_t dims)
{
	struct live *live = live_open(&sink->options, dims);
	int more, status;

	if (!live)
		return -1;
	do {
		struct snapshot snapshot = {};

		more = live_next(live, &snapshot);
		if (more > 0 && deliver(sink, &snapshot))
			more = -1;
		snapshot_release(&snapshot);
	} while (more > 0);
	status = live_close(live);
	return more < 0 ? -1 : status;
}

int source_report(const struct options *options, uint32_t dims, report_fn report, FILE *stream)
{
	struct sink sink = { .options = *options, .report = report, .fallback = stream };
	int status = sink_open(&sink);

	/* That showed that the output will work. Leave no file about meanwhile. */
	if (sink.output.temporary)
		output_close(&sink.output);
	if (options->user_stacks)
		dims |= BIT(DIM_USER_STACK);
	if (!status)
		status = options->inputs.count ? report_files(&sink, dims) : report_live(&sink, dims);
	output_close(&sink.output);
	return status;
}
