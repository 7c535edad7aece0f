// SPDX-License-Identifier: GPL-2.0
/* The commands that manage named captures: start, stop and status. */
#include <stdlib.h>

#include "cmd/commands.h"
#include "cmd/query_build.h"
#include "format/status.h"
#include "kernel/saved_filters.h"
#include "model/type.h"
#include "query/plan.h"
#include "util/error.h"

static int start(struct session *session, const struct query *query)
{
	struct capture_spec spec = {};
	char types[TYPES_TEXT_SIZE];
	struct capture started;
	uint32_t uncovered;
	struct plan plan;
	char *absent;

	if (plan_for_new(&plan, query, session, &spec, true) ||
	    saved_filters_write(&spec, &query->filter, plan.in_tool) ||
	    capture_start(&session->link, query->capture, &spec, &started))
		return -1;
	uncovered = (query->filter.types ?: TYPES_KNOWN) & TYPES_KNOWN & ~started.info.covered;
	if (uncovered)
		notice("'%s' will not see waits of these types: %s", query->capture,
		       types_list(types, uncovered));
	absent = unmatched_text(&started.info.unmatched);
	if (absent)
		notice("'%s' has started, but %s yet", query->capture, absent);
	free(absent);
	return 0;
}

int cmd_start(const struct options *options)
{
	struct session session;
	struct query query;
	int err;

	if (query_for_start(&query, options))
		return -1;
	err = session_open(&session, &query.settings, true) ?: start(&session, &query);
	session_close(&session);
	return err;
}

int cmd_stop(const struct options *options)
{
	struct session session;
	int err = session_open(&session, &options->settings, false) ?:
		  capture_stop(&session.link, options_capture_name(options));

	session_close(&session);
	return err ? -1 : 0;
}

static struct capture_status summarise(const struct capture *capture)
{
	struct capture_status status = {
		.name = *capture->name ? intern(capture->name) : NULL,
		.info = capture->info,
	};
	struct saved_filters saved;

	saved_filters_read(&saved, capture);
	status.filters = saved.description;
	status.wanted = saved.types;
	saved_filters_release(&saved);
	return status;
}

static int show_status(struct session *session, enum format_kind kind)
{
	struct status status = {
		.version = intern(session->link.hello.version),
		.covered = session->link.hello.types,
	};
	struct capture_list list;

	if (capture_list(&session->link, &list))
		return -1;
	for (; status.count < list.count; status.count++)
		status.captures[status.count] = summarise(&list.items[status.count]);
	if (kind == FORMAT_JSON)
		status_print_json(stdout, &status);
	else
		status_print_table(stdout, &status);
	return 0;
}

int cmd_status(const struct options *options)
{
	enum format_kind kind = options->format ? options->format->kind : FORMAT_TABLE;
	struct session session;
	int err;

	if (kind == FORMAT_OTHER)
		return fail("status prints a table or JSON, not %s", options->format->name);
	err = session_open(&session, &options->settings, false) ?: show_status(&session, kind);
	session_close(&session);
	return err;
}
