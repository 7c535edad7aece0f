// SPDX-License-Identifier: GPL-2.0
#include <sys/ioctl.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/output.h"
#include "cmd/source.h"
#include "format/waiting.h"
#include "model/error.h"

/* Lines of a screen that go to the command, the summary and the prompt. */
#define MARGIN		8
#define FEWEST_ROWS	10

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

/* The worst rows come first, and must not scroll away. */
static void fit_to_screen(struct options *options)
{
	struct winsize screen;

	if (!options->view.limit && !options->output && options->format->print == table_print &&
	    !ioctl(STDOUT_FILENO, TIOCGWINSZ, &screen))
		options->view.limit = MAX(screen.ws_row, MARGIN + FEWEST_ROWS) - MARGIN;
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
	choose_grouping(options);
	/* Whoever asks for user stacks wants to see them. */
	if (options->user_stacks && !grouped)
		dim_list_add(&options->view.by, DIM_STACK);
	fit_to_screen(options);
	if (options->format->print != table_print && output_is_stdout(options->output))
		options->command_to_stderr = true;

	dims = view_spec_dims(&options->view);
	if (dims & BIT(DIM_ADDRESS))
		dims |= BIT(DIM_LOCK);
	if (options->style.verbose)
		dims |= BIT(DIM_STACK);
	return source_report(options, dims, options->waiting ? report_waiters : report, stdout);
}
