// SPDX-License-Identifier: GPL-2.0
#include "cmd/commands.h"
#include "cmd/output.h"
#include "cmd/source.h"
#include "snapshot/file.h"
#include "util/error.h"

#define DEFAULT_FILE "lockmon.json"

/* They cost too much to take unasked. */
#define DEAR_DIMS (BIT(DIM_HOLDER_STACK) | BIT(DIM_USER_STACK))

static int save(const struct options *options, const struct snapshot *snapshot, FILE *out)
{
	const char *filters = filter_text(&options->filter);
	struct snapshot kept;

	if (snapshot_require(snapshot, dims_stored_for(options->view.by.set)) ||
	    snapshot_filter(&kept, snapshot, &options->filter))
		return -1;
	/* A live source has named them already. */
	if (kept.origin.merged)
		kept.origin.filters = filter_texts_join(kept.origin.filters, filters);
	snapshot_write(out, &kept);
	snapshot_release(&kept);
	return 0;
}

int cmd_record(struct options *options)
{
	uint32_t dims = DIMS_ALL & ~BIT(DIM_CALLER);
	bool named = options->output;
	int status;

	if (!options->inputs.count)
		dims &= ~DEAR_DIMS | options->view.by.set;
	if (!named)
		options->output = DEFAULT_FILE;
	options->command_to_stderr = output_is_stdout(options->output);
	options->secret_output = true;
	options->list_waiters = true;
	status = source_report(options, dims, save, stdout);
	if (status >= 0 && !named)
		notice("saved " DEFAULT_FILE "; read it with: lockmon dump -i " DEFAULT_FILE);
	return status;
}
