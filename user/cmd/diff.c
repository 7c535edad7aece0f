// SPDX-License-Identifier: GPL-2.0
#include "cmd/commands.h"
#include "cmd/output.h"
#include "cmd/source.h"
#include "format/diff.h"
#include "model/rate.h"
#include "util/error.h"

/* Apart from those of an error and of bad usage, so that a gate can tell. */
#define EXIT_REGRESSED 3

static int check_request(const struct options *options)
{
	if (options->operand_count != SIDE_COUNT)
		return fail("diff takes two snapshots: lockmon diff BEFORE AFTER");
	if (options->format->print != table_print && options->format->print != json_print)
		return fail("diff prints a table or json, not %s", options->format->name);
	if (options->view.by.set & BIT(DIM_ADDRESS))
		return fail("diff matches rows by name, and addresses have none; use --by lock");
	return 0;
}

/* A lock or cgroup may well be gone from one side. Only if from both is it a slip. */
static int check_filter_names(struct snapshot snapshots[SIDE_COUNT], const struct filter *filter)
{
	struct snapshot both = {
		.dims = DIMS_ALL,
		.origin.cpus = MAX(snapshots[SIDE_BEFORE].origin.cpus,
				   snapshots[SIDE_AFTER].origin.cpus),
	};
	struct row_filter *filtering;

	for (unsigned int side = 0; side < SIDE_COUNT; side++) {
		if (snapshot_require(&snapshots[side], filter_dims(filter, ~0U)))
			return fail("%s: %s", side_name(side), error_message());
		snapshots[side].checked = filter_given(filter);
	}
	for (unsigned int side = 0; side < SIDE_COUNT; side++)
		for (size_t i = 0; i < snapshots[side].table.count; i++)
			row_table_add(&both.table, snapshots[side].table.rows[i]);
	filtering = row_filter_new(filter, &both);
	snapshot_release(&both);
	if (!filtering)
		return -1;
	row_filter_free(filtering);
	return 0;
}

static int load(struct snapshot snapshots[SIDE_COUNT], const struct options *options)
{
	uint32_t dims = dims_stored_for(options->view.by.set) | filter_dims(&options->filter, ~0U);

	for (unsigned int side = 0; side < SIDE_COUNT; side++) {
		if (source_add_file(&snapshots[side], options->operands[side], dims))
			return -1;
		if (!snapshots[side].duration)
			return fail("%s: the capture took no time, so it has no rates",
				    options->operands[side]);
	}
	return filter_given(&options->filter) ? check_filter_names(snapshots, &options->filter) : 0;
}

static int print(const struct comparison *comparison, const struct options *options)
{
	struct output output;
	int err;

	if (output_open(&output, options->output, stdout, false))
		return -1;
	if (options->format->print == json_print)
		diff_print_json(output.stream, comparison);
	else
		diff_print_table(output.stream, comparison, &options->style);
	err = output_commit(&output);
	output_close(&output);
	return err;
}

static int verdict(const struct comparison *comparison, const struct options *options)
{
	const struct change *worst = comparison->worst_regression;
	char growth[TEXT_SIZE], name[TEXT_SIZE];

	if (!worst)
		return 0;
	notice("waiting grew by %s a second (%s), which is over the threshold of %s",
	       rate_text(growth, change_growth(comparison, worst, COLUMN_TOTAL), UNIT_NS),
	       worst->row ? row_text(worst->row, options->view.by.items[0], name) : "in all",
	       options->threshold);
	return EXIT_REGRESSED;
}

int cmd_diff(struct options *options)
{
	struct snapshot snapshots[SIDE_COUNT] = {};
	struct comparison comparison;
	struct threshold threshold;
	int status = -1;

	options->format = options->format ?: format_find("table");
	options_default_by(options, options->format->default_by);
	if (check_request(options) ||
	    (options->threshold && threshold_parse(&threshold, options->threshold)))
		return -1;
	options_fit_to_screen(options);

	if (!load(snapshots, options) && !comparison_build(&comparison, snapshots, &options->view)) {
		if (options->threshold)
			comparison_judge(&comparison, &threshold);
		status = print(&comparison, options) ?: verdict(&comparison, options);
		comparison_release(&comparison);
	}
	for (unsigned int side = 0; side < SIDE_COUNT; side++)
		snapshot_release(&snapshots[side]);
	return status;
}
