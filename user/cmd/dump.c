// SPDX-License-Identifier: GPL-2.0
#include "cmd/commands.h"
#include "cmd/output.h"
#include "cmd/source.h"
#include "format/waiting.h"
#include "util/error.h"

static int report(const struct options *options, const struct snapshot *snapshot, FILE *out)
{
	struct view view;
	int err;

	if (view_build(&view, snapshot, &options->view))
		return -1;
	err = options->format->print(out, &view, &options->style);
	view_release(&view);
	return err;
}

static int report_waiters(const struct options *options, const struct snapshot *snapshot, FILE *out)
{
	return waiting_print(out, snapshot, &options->view, &options->style,
			     options->format->print == json_print);
}

static void choose_grouping(struct options *options)
{
	options_default_by(options, options->format->default_by);
	for (int dim = 0; dim < DIM_COUNT; dim++) {
		if (options->format->always_by & BIT(dim))
			dim_list_add(&options->view.by, dim);
	}
}

int cmd_dump(struct options *options)
{
	bool grouped = options->view.by.count;
	uint32_t dims;

	if (!options->format)
		options->format = format_find("table");
	if (options->interval && options->format->single)
		return fail("--format %s makes one document, so it does not go with -I",
			    options->format->name);
	if (options->waiting && (grouped || (options->format->print != table_print &&
					     options->format->print != json_print)))
		return fail("--waiting lists single waits, as a table or JSON; it takes no --by");
	if (options->style.histogram && options->format->print != table_print &&
	    options->format->print != json_print)
		return fail("--histogram goes with a table or JSON");
	choose_grouping(options);
	/* Whoever asks for user stacks wants to see them. */
	if (options->user_stacks && !grouped)
		dim_list_add(&options->view.by, DIM_STACK);
	if (options->format->check && options->format->check(&options->view))
		return -1;
	options_fit_to_screen(options);
	if (options->format->print != table_print && output_is_stdout(options->output))
		options->command_to_stderr = true;

	dims = dims_stored_for(options->view.by.set);
	if (dims & BIT(DIM_ADDRESS))
		dims |= BIT(DIM_LOCK);
	if (options->style.verbose)
		dims |= BIT(DIM_STACK);
	return source_report(options, dims, options->waiting ? report_waiters : report, stdout);
}
