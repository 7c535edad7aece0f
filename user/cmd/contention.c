// SPDX-License-Identifier: GPL-2.0
/* "perf lock contention": its views, defaults and stream. */
#include "cmd/commands.h"
#include "cmd/source.h"
#include "format/perf.h"
#include "util/error.h"

#define PERF_MAX_STACK 8

static bool shows_owner_stacks(const struct options *options)
{
	return options->lock_owner && options->style.verbose &&
	       (options->view.by.set & BIT(DIM_STACK) || options->filter.symbols.count);
}

static int build_owners(struct view *owners, const struct snapshot *snapshot,
			const struct options *options, struct filter *filter)
{
	struct view_spec spec = options->view;

	/* As in perf, -E and -S are about the waiters alone. */
	*filter = options->filter;
	filter->symbols = (struct string_list){};
	spec.filter = filter;
	spec.limit = 0;
	spec.by = (struct dim_list){};
	dim_list_add(&spec.by, DIM_TYPE);
	dim_list_add(&spec.by, DIM_HOLDER_STACK);
	return view_build(owners, snapshot, &spec);
}

static int report(const struct options *options, const struct snapshot *snapshot, FILE *out)
{
	bool with_owners = shows_owner_stacks(options);
	struct view view, owners = {};
	struct filter owner_filter;
	int err = view_build(&view, snapshot, &options->view);

	if (!err && with_owners)
		err = build_owners(&owners, snapshot, options, &owner_filter);
	if (!err)
		perf_print(out, &view, with_owners ? &owners : NULL, &options->style);
	view_release(&owners);
	view_release(&view);
	return err;
}

static const char *grouping(const struct options *options)
{
	if (options->threads)
		return options->lock_owner ? "holder" : "task";
	if (options->lock_addr)
		return "address";
	return options->lock_cgroup ? "cgroup" : "type,caller,stack";
}

int cmd_contention(struct options *options)
{
	bool as_dump = options->view.by.count || options->format;
	uint32_t dims;

	options->until_signal = true;
	options_default_by(options, grouping(options));
	if (as_dump)
		return cmd_dump(options) < 0 ? -1 : 0;

	options->view.call_sites = true;
	options->view.by_id = options->threads;
	if (!options->view.max_stack)
		options->view.max_stack = PERF_MAX_STACK;
	dims = dims_stored_for(options->view.by.set) | (options->lock_addr ? BIT(DIM_LOCK) : 0);
	if (shows_owner_stacks(options))
		dims |= BIT(DIM_HOLDER) | BIT(DIM_HOLDER_STACK);
	else if (options->lock_owner && !options->threads)
		notice("-o shows owners with -t, and their stacks with -v");
	return source_report(options, dims, report, stderr) < 0 ? -1 : 0;
}
