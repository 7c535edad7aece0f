// SPDX-License-Identifier: GPL-2.0
#include "cmd/commands.h"
#include "cmd/query_build.h"
#include "format/diff.h"
#include "model/rate.h"
#include "query/files.h"
#include "query/output.h"
#include "util/error.h"

/* Neither 1 nor 2, so that a script can tell a regression from an error. */
#define EXIT_REGRESSED 3

static int print(const struct comparison *comparison, const struct query *query)
{
	struct output output;
	int err;

	if (output_open(&output, query->output, stdout, OUTPUT_REPORT))
		return -1;
	if (query->format->kind == FORMAT_JSON)
		diff_print_json(output.stream, comparison);
	else
		diff_print_table(output.stream, comparison, &query->style);
	err = output_commit(&output);
	output_close(&output);
	return err;
}

static int exit_status(const struct comparison *comparison, const struct query *query)
{
	const struct change *worst = comparison->worst_regression;
	char growth[TEXT_SIZE], name[TEXT_SIZE];

	if (!worst)
		return 0;
	notice("waiting grew by %s a second (%s), which is over the threshold of %s",
	       rate_text(growth, change_growth(comparison, worst, COLUMN_TOTAL), UNIT_NS),
	       worst->row ? row_text(worst->row, query->view.by.items[0], name) : "in all",
	       comparison->threshold->text);
	return EXIT_REGRESSED;
}

int cmd_diff(const struct options *options)
{
	const struct threshold *threshold = options->threshold.text ? &options->threshold : NULL;
	struct snapshot snapshots[SIDE_COUNT] = {};
	struct comparison comparison;
	struct query query;
	int status;

	status = query_for_diff(&query, options) ?: files_load_pair(&query, snapshots) ?:
		 threshold ? comparison_check(snapshots, &query.view) : 0;
	if (!status) {
		comparison_build(&comparison, snapshots, &query.view, threshold);
		status = print(&comparison, &query) ?: exit_status(&comparison, &query);
		comparison_release(&comparison);
	}
	for (unsigned int side = 0; side < SIDE_COUNT; side++)
		snapshot_release(&snapshots[side]);
	return status;
}
