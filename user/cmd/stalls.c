// SPDX-License-Identifier: GPL-2.0
#include "cmd/commands.h"
#include "cmd/query_build.h"
#include "format/journal.h"
#include "format/stalls.h"
#include "query/run.h"
#include "util/error.h"

static bool has_begun_or_ended(void *context, const struct stall *stall)
{
	return stall->is_news || !stall->ongoing;
}

static int print(const struct query *query, struct snapshot *snapshot, const struct style *style,
		 FILE *out)
{
	if (!snapshot->has_stalls)
		return fail("the snapshot has no list of stalls, because an earlier release saved it");
	if (query->follow)
		stalls_retain(&snapshot->stalls, has_begun_or_ended, NULL);
	if (query->format->kind == FORMAT_JSON)
		stalls_print_json(out, snapshot, &query->view, style);
	else
		stalls_print_table(out, snapshot, &query->view, style);
	return 0;
}

/* An earlier run has logged the stalls that were over before this one began. */
static bool is_unlogged(void *context, const struct stall *stall)
{
	return stall->is_news && (stall->ongoing || *(const bool *)context);
}

static int log_stalls(const struct query *query, struct snapshot *snapshot,
		      const struct style *style, FILE *out)
{
	bool continued = style->continued;

	stalls_retain(&snapshot->stalls, is_unlogged, &continued);
	if (!continued)
		snapshot->stalls.dropped = 0;
	return journal_send_stalls(snapshot, &query->view);
}

int cmd_stalls(const struct options *options)
{
	struct query query;

	return query_for_stalls(&query, options) ?:
	       query_run(&query, options->journal ? log_stalls : print, stdout);
}
