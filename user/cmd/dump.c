// SPDX-License-Identifier: GPL-2.0
/* The commands that print a report or save a snapshot: dump, contention and record. */
#include "cmd/commands.h"
#include "cmd/query_build.h"
#include "format/perf.h"
#include "format/waiting.h"
#include "query/collector.h"
#include "query/history_save.h"
#include "query/run.h"
#include "snapshot/file.h"
#include "util/error.h"
#include "util/parse.h"

/* A smaller limit is a mistake, and would delete the whole history. */
#define MIN_HISTORY_LIMIT 16384

static int print_rows(const struct query *query, struct snapshot *snapshot,
		      const struct style *style, FILE *out)
{
	struct view view;
	int err;

	/* Metrics have no list of waiters, so their gauges must come from rows. */
	if (query->format->shows_waiters && query->format->kind == FORMAT_OTHER)
		snapshot_add_found(snapshot);
	view_build(&view, snapshot, &query->view);
	err = query->format->print(out, &view, style);
	view_release(&view);
	return err;
}

static int print_waiters(const struct query *query, struct snapshot *snapshot,
			 const struct style *style, FILE *out)
{
	return waiting_print(out, snapshot, &query->view, style,
			     query->format->kind == FORMAT_JSON);
}

int cmd_dump(const struct options *options)
{
	struct query query;

	return query_for_dump(&query, options) ?:
	       query_run(&query, query.rows ? print_rows : print_waiters, stdout);
}

static int print_as_perf(const struct query *query, struct snapshot *snapshot,
			 const struct style *style, FILE *out)
{
	bool with_owners = query->required_dims & BIT(DIM_HOLDER_STACK);
	struct view_spec by_owner = query->view;
	struct view view, owners = {};

	/* As in perf, -E and -S apply only to waiters, so build the owners' view first. */
	if (with_owners) {
		by_owner.limit = 0;
		by_owner.by = (struct dim_list){};
		dim_list_add_set(&by_owner.by, BIT(DIM_TYPE) | BIT(DIM_HOLDER_STACK));
		view_build(&owners, snapshot, &by_owner);
	}
	filter_apply(&query->filter, query->late_filters, snapshot);
	view_build(&view, snapshot, &query->view);
	perf_print(out, &view, with_owners ? &owners : NULL, style);
	view_release(&owners);
	view_release(&view);
	return 0;
}

/* As with perf, the command's exit status is not passed on. */
int cmd_contention(const struct options *options)
{
	struct query query;

	if (query_for_contention(&query, options))
		return -1;
	return MIN(query.format ? query_run(&query, print_rows, stdout) :
				  query_run(&query, print_as_perf, stderr), 0);
}

static int save(const struct query *query, struct snapshot *snapshot, const struct style *style,
		FILE *out)
{
	notes_to_stderr(snapshot);
	if (snapshot->origin.unmatched)
		notice("no stack matches -S %s", snapshot->origin.unmatched);
	if (query->without_addresses)
		snapshot->origin.raw_addresses = false;
	else if (!snapshot->origin.raw_addresses)
		notice("--addresses: the source hides kernel addresses, so locks have ids");
	snapshot_write(out, snapshot);
	return 0;
}

static int take_default(struct snapshot *snapshot)
{
	return collector_take_default(snapshot, true);
}

static int record_history(const struct options *options)
{
	uint64_t limit = DEFAULT_HISTORY_LIMIT;

	if (options->history_limit && parse_size(options->history_limit, &limit))
		return fail("--history-limit: %s", error_message());
	if (limit && limit < MIN_HISTORY_LIMIT)
		return fail("--history-limit: %s is less than 16K; give a unit, as in 256M",
			    options->history_limit);
	return limit ? history_save(options->history_dir ?: DEFAULT_HISTORY_DIR, limit, take_default) : 0;
}

int cmd_record(const struct options *options)
{
	struct query query;
	int status;

	if (options->history)
		return record_history(options);
	if (options->history_limit)
		return fail("--history-limit needs --history");
	status = query_for_record(&query, options) ?: query_run(&query, save, stdout);
	if (status >= 0 && !options->output)
		notice("saved " DEFAULT_SNAPSHOT_FILE "; read it with: lockmon dump -i "
		       DEFAULT_SNAPSHOT_FILE);
	return status;
}
