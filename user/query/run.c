// SPDX-License-Identifier: GPL-2.0
#include "query/run.h"

#include <stdlib.h>
#include <unistd.h>

#include "query/files.h"
#include "query/live.h"
#include "query/output.h"
#include "util/error.h"

struct run {
	const struct query *query;
	report_fn report;
	FILE *fallback;
	struct output output;
	struct style style;
};

static int open_output(struct run *run)
{
	const struct query *query = run->query;

	if (output_open(&run->output, query->output, run->fallback, query->output_kind))
		return -1;
	if (query->format && query->format->binary && isatty(fileno(run->output.stream)))
		return fail("--format %s is binary; redirect it, or use --output FILE",
			    query->format->name);
	return 0;
}

static int print(struct run *run, struct snapshot *snapshot)
{
	if (run->report(run->query, snapshot, &run->style, run->output.stream))
		return -1;
	run->style.continued = true;
	return output_commit(&run->output);
}

/* @live is NULL if the snapshot comes from files. */
static int deliver(struct run *run, struct snapshot *snapshot, const struct live *live)
{
	int err;

	if (!run->output.stream && open_output(run))
		return -1;
	if (live)
		live_begin_output(live, fileno(run->output.stream));
	err = print(run, snapshot);
	if (live)
		live_end_output(live);
	return err;
}

/* Saves a recording that could not be written somewhere else, and adds that to the error. */
static void rescue(struct run *run, struct snapshot *snapshot)
{
	const char *const directories[] = { getenv("TMPDIR"), "/var/tmp", "/tmp", "/dev/shm" };
	char *cause = xstrdup(error_message());
	int err = -1;

	for (size_t i = 0; err && i < ARRAY_SIZE(directories); i++) {
		output_close(&run->output);
		if (directories[i] && *directories[i])
			err = output_open_spare(&run->output, directories[i]) ?: print(run, snapshot);
	}
	if (err)
		fail("%s", cause);
	else
		fail("%s; the recording is in %s instead", cause, run->output.name);
	free(cause);
}

static int run_on_files(struct run *run)
{
	struct snapshot snapshot = {};
	int err = files_merge(run->query, &snapshot) ?: deliver(run, &snapshot, NULL);

	snapshot_release(&snapshot);
	return err;
}

static int run_live(struct run *run)
{
	struct live *live = live_open(run->query);
	int more, status;

	if (!live)
		return -1;
	do {
		struct snapshot snapshot = {};

		more = live_next(live, &snapshot);
		if (more > 0 && deliver(run, &snapshot, live)) {
			more = -1;
			if (run->query->recording)
				rescue(run, &snapshot);
		}
		snapshot_release(&snapshot);
	} while (more > 0);
	status = live_close(live);
	return more < 0 ? -1 : status;
}

int query_run(const struct query *query, report_fn report, FILE *stream)
{
	struct run run = { query, report, stream, .style = query->style };
	/* Find out now, rather than after a long capture, if the output cannot be written. */
	int status = open_output(&run);

	/* Reopen it later, so that being killed during the capture leaves no temporary file. */
	if (run.output.temporary)
		output_close(&run.output);
	if (!status)
		status = query->source == SOURCE_FILES ? run_on_files(&run) : run_live(&run);
	output_close(&run.output);
	return status;
}
