// SPDX-License-Identifier: GPL-2.0
/* The commands that manage named captures: start, stop and status. */
#include <string.h>

#include "cmd/commands.h"
#include "cmd/plan.h"
#include "format/status.h"
#include "kernel/saved_filters.h"
#include "model/type.h"
#include "util/error.h"

typedef int (*action_fn)(struct session *session, const struct options *options, const char *name);

static int run(const struct options *options, bool load, action_fn action)
{
	struct session session;
	int result = session_open(&session, options, load);

	if (!result)
		result = action(&session, options,
				options->operand_count ? options->operands[0] : DEFAULT_CAPTURE);
	session_close(&session);
	return result ? -1 : 0;
}

static int start(struct session *session, const struct options *options, const char *name)
{
	struct capture_spec spec = {};
	char types[TYPES_TEXT_SIZE];
	struct capture started;
	uint32_t applied, uncovered;

	if (options->view.by.set & BIT(DIM_HOLDER_STACK) && !session_has(session, LOCKMON_F_RELEASE))
		return fail("on this kernel only a temporary capture has holders' stacks: lockmon dump -d SECONDS --by holder-stack");
	if (plan_capture(session, options, dims_stored_for(options->view.by.set), &spec, &applied) ||
	    note_write(&spec, &options->filter, applied) ||
	    capture_start(&session->link, name, &spec, &started))
		return -1;
	uncovered = (options->filter.types ?: TYPES_KNOWN) & TYPES_KNOWN & ~started.info.covered;
	if (uncovered)
		notice("'%s' will not see waits of these types: %s", name, types_list(types, uncovered));
	return 0;
}

int cmd_start(struct options *options)
{
	options_default_by(options, "lock,type,stack,cgroup");
	if (options->view.by.set & BIT(DIM_USER_STACK))
		return fail("only a temporary capture has user stacks: lockmon dump -d SECONDS --user-stacks");
	return run(options, true, start);
}

static int stop(struct session *session, const struct options *options, const char *name)
{
	return capture_stop(&session->link, name);
}

int cmd_stop(struct options *options)
{
	return run(options, false, stop);
}

static struct capture_status summarise(const struct capture *capture)
{
	struct capture_status status = {
		.name = *capture->name ? intern(capture->name) : NULL,
		.dims = capture->info.dims & ~BIT(DIM_CALLER),
		.info = capture->info,
	};
	struct note note;

	note_read(&note, capture);
	status.filters = note.description;
	status.wanted = note.types;
	note_release(&note);
	return status;
}

static bool wants_format(const struct options *options, const char *name)
{
	return options->format && !strcmp(options->format->name, name);
}

static int show_status(struct session *session, const struct options *options, const char *name)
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
	if (wants_format(options, "json"))
		status_print_json(stdout, &status);
	else
		status_print_table(stdout, &status);
	return 0;
}

int cmd_status(struct options *options)
{
	if (options->format && !wants_format(options, "table") && !wants_format(options, "json"))
		return fail("status prints a table or JSON, not %s", options->format->name);
	return run(options, false, show_status);
}
