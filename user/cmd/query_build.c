// SPDX-License-Identifier: GPL-2.0
#include "cmd/query_build.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "model/type.h"
#include "query/output.h"
#include "util/error.h"

/* Extra frames to capture for the locking code, which --max-stack does not count. */
#define LOCKING_FRAMES	8
/* The deepest locking code needs this many frames before the lock's caller appears. */
#define MIN_DEPTH	12
#define PERF_MAX_STACK	8
/* Screen lines to leave for the typed command, the report's heading and the next prompt. */
#define SCREEN_MARGIN	9
/* The lines that the largest blocked waits take, below the rows. */
#define BLOCKED_LINES	9
#define MIN_SCREEN_ROWS	10

/* Returns the first flag that an already running capture cannot honour, or NULL. */
static const char *flag_for_new_capture(const struct options *options)
{
	if (options->settings.delay_count)
		return "-J";
	if (options->user_stacks)
		return "--user-stacks";
	if (options->settings.probe != LOCKMON_PROBE_AUTO)
		return "--probe";
	if (options->settings.stall)
		return "--stall";
	return options->settings.rows ? "-M" : NULL;
}

/* --history-dir alone means all of that history. */
static bool reads_files(const struct query *query, const struct options *options)
{
	return query->files.count || options->since || options->until || options->history_dir;
}

static int choose_source(struct query *query, const struct options *options)
{
	const char *flag = flag_for_new_capture(options);

	query->why_temporary = flag;
	query->capture = options->capture ?: DEFAULT_CAPTURE;
	if (reads_files(query, options)) {
		query->source = SOURCE_FILES;
		return 0;
	}
	if (options->settings.symfs && !options->user_stacks)
		return fail("--symfs needs --user-stacks");
	if (options->capture && flag)
		return fail("%s needs a temporary capture, so it cannot go with --capture", flag);
	if (options->capture)
		query->source = SOURCE_NAMED;
	else if (flag || query->command || query->duration || query->until_signal)
		query->source = SOURCE_TEMPORARY;
	else
		query->source = SOURCE_DEFAULT;
	return 0;
}

static uint32_t choose_depth(const struct query *query, const struct options *options)
{
	const struct view_spec *view = &query->view;
	uint64_t skipped = view->raw_stacks ? view->stack_skip : LOCKING_FRAMES;

	/* -S can only find a function in the frames that were kept. */
	if (query->filter.symbols.count && !options->view.max_stack)
		return LOCKMON_MAX_DEPTH;
	if (!view->max_stack && !view->raw_stacks)
		return 0;
	return (uint32_t)MIN(MAX(skipped + (view->max_stack ?: LOCKMON_DEFAULT_DEPTH), MIN_DEPTH),
			     LOCKMON_MAX_DEPTH);
}

/* Copies the settings that come straight from the flags. */
static void begin(struct query *query, const struct options *options)
{
	uint32_t places = FILTER_CPUS | FILTER_TASKS | FILTER_CGROUPS;

	*query = (struct query){
		.files = options->inputs,
		.period = options->period,
		.history_dir = options->history_dir ?: DEFAULT_HISTORY_DIR,
		.command = options->command,
		.duration = options->duration,
		.interval = options->interval,
		.only_command = !options->all && !(filter_given(&options->filter) & places),
		.settings = options->settings,
		.required_dims = options->user_stacks ? BIT(DIM_USER_STACK) : 0,
		.rows = true,
		.filter = options->filter,
		/* As in perf, it is not an error if -S matches nothing. */
		.verified_filters = ~FILTER_SYMBOLS,
		.view = options->view,
		.style = options->style,
		.output = options->output,
	};
	query->style.repeated = options->interval;
	/* Blocked waits are listed apart from the rows, unless -Y names them. */
	if (!(options->filter.types & TYPES_BLOCKED))
		query->view.without_types = TYPES_BLOCKED;
}

/*
 * Fills in the dimensions, the stack depth and the source. These depend on the grouping, so
 * call this last.
 */
static int finish(struct query *query, const struct options *options)
{
	if (query->filter.locks.count && query->filter.types && !(query->filter.types & TYPES_LOCKS))
		return fail("-L chooses locks, and a blocked wait has none; -S chooses by function");
	query->required_dims |= dims_stored_for(query->view.by.set);
	query->dims = dims_loaded_for(query->dims | query->required_dims | query->view.by.set);
	query->depth = choose_depth(query, options);
	return choose_source(query, options);
}

static void choose_format(struct query *query, const struct options *options)
{
	query->format = options->format ?: format_for_file(options->output);
	if (!query->view.by.count)
		query->view.by = format_default_by(query->format);
	dim_list_add_set(&query->view.by, query->format->always_by);
}

/* Without -E, limit a table on a terminal so that its first rows do not scroll away. */
static void fit_to_screen(struct query *query)
{
	size_t margin = SCREEN_MARGIN + (query->filter.types ? 0 : BLOCKED_LINES);
	struct winsize screen;

	if (!query->view.limit && !query->output && query->format->kind == FORMAT_TABLE &&
	    !ioctl(STDOUT_FILENO, TIOCGWINSZ, &screen))
		query->view.limit = MAX(screen.ws_row, margin + MIN_SCREEN_ROWS) - margin;
}

static int check_report(const struct query *query, const struct options *options)
{
	const struct format *format = query->format;

	if (query->interval && format->single)
		return fail("--format %s makes one document, so it does not go with -I", format->name);
	if (options->waiting && options->view.by.count)
		return fail("--waiting lists single waits, so it takes no --by");
	if (options->waiting && format->kind == FORMAT_OTHER)
		return fail("--waiting prints a table or JSON, not %s", format->name);
	if (query->style.histogram && format->kind == FORMAT_OTHER)
		return fail("--histogram goes with a table or JSON");
	return format->check ? format->check(&query->view) : 0;
}

/* Completes a query that prints in one of dump's formats. */
static int finish_report(struct query *query, const struct options *options)
{
	bool grouped = query->view.by.count;

	choose_format(query, options);
	/* --user-stacks without --by implies --by stack, or the stacks would not be shown. */
	if (options->user_stacks && !grouped)
		dim_list_add(&query->view.by, DIM_STACK);
	if (check_report(query, options))
		return -1;
	fit_to_screen(query);
	query->command_to_stderr = query->format->kind != FORMAT_TABLE &&
				   output_is_stdout(query->output);
	/* -v shows the stack of each row's worst wait. */
	if (query->style.verbose)
		query->dims |= BIT(DIM_STACK);
	/* A report must not give an all-clear while tasks are stuck. */
	query->waiters = !reads_files(query, options) && !query->events_only &&
			 query->format->shows_waiters;
	query->stalls = !query->events_only && query->format->shows_waiters && !options->waiting;
	if (options->waiting) {
		query->rows = false;
		query->waiters = true;
		query->dims |= BIT(DIM_LOCK) | BIT(DIM_STACK);
		query->view.by = (struct dim_list){};
	}
	return finish(query, options);
}

int query_for_dump(struct query *query, const struct options *options)
{
	begin(query, options);
	return finish_report(query, options);
}

static uint32_t perf_grouping(const struct options *options)
{
	if (options->threads)
		return options->lock_owner ? BIT(DIM_HOLDER) : BIT(DIM_TASK);
	if (options->lock_addr)
		return BIT(DIM_ADDRESS);
	if (options->lock_cgroup)
		return BIT(DIM_CGROUP);
	return BIT(DIM_TYPE) | BIT(DIM_CALLER) | BIT(DIM_STACK);
}

int query_for_contention(struct query *query, const struct options *options)
{
	begin(query, options);
	query->until_signal = true;
	/* Keep to what perf would see, unless -Y asks for a type that it cannot. */
	if (!(options->filter.types & LOCKMON_SLEEP_TYPES)) {
		query->events_only = true;
		query->view.without_types = LOCKMON_SLEEP_TYPES;
		query->view.without_sampled = TYPES_ALL & ~BIT(LOCKMON_TYPE_MUTEX);
	}
	if (!options->view.by.count)
		dim_list_add_set(&query->view.by, perf_grouping(options));
	if (options->view.by.count || options->format)
		return finish_report(query, options);

	query->view.call_sites = true;
	query->view.by_id = options->threads;
	query->view.max_stack = options->view.max_stack ?: PERF_MAX_STACK;
	if (options->lock_owner && options->style.verbose &&
	    (query->view.by.set & BIT(DIM_STACK) || query->filter.symbols.count)) {
		query->required_dims |= BIT(DIM_HOLDER_STACK);
		/* As in perf, -S filters the waiters' stacks but not the owners'. */
		query->late_filters = FILTER_SYMBOLS;
	} else if (options->lock_owner && !options->threads) {
		notice("-o shows owners with -t, and their stacks with -v");
	}
	return finish(query, options);
}

int query_for_record(struct query *query, const struct options *options)
{
	begin(query, options);
	query->dims = DIMS_ALL & ~(reads_files(query, options) ? 0 : dims_with_flag(DIM_EXPENSIVE));
	query->stalls = true;
	query->waiters = true;
	query->output = options->output ?: DEFAULT_SNAPSHOT_FILE;
	query->output_kind = OUTPUT_RECORDING;
	query->without_addresses = !options->addresses;
	query->command_to_stderr = output_is_stdout(query->output);
	if (finish(query, options))
		return -1;
	query->recording = query->source == SOURCE_TEMPORARY || query->duration || query->command;
	return 0;
}

int query_for_stalls(struct query *query, const struct options *options)
{
	begin(query, options);
	query->format = options->format ?: format_for_file(options->output);
	if (query->format->kind == FORMAT_OTHER)
		return fail("stalls prints a table or JSON, not %s", query->format->name);
	if (options->user_stacks)
		return fail("stalls have no user stacks; try: lockmon dump --user-stacks --min-wait 100ms");
	query->rows = false;
	query->stalls = true;
	query->dims = dims_default();
	query->follow = options->follow || options->journal;
	query->style.repeated = query->follow;
	/* Tasks that were stuck before the capture began are in no stall. */
	query->waiters = !query->follow && !reads_files(query, options);
	query->command_to_stderr = query->format->kind != FORMAT_TABLE &&
				   output_is_stdout(query->output);
	return finish(query, options);
}

int query_for_top(struct query *query, const struct options *options)
{
	uint32_t asked = dims_stored_for(options->view.by.set) | filter_dims(&options->filter, ~0U);

	if (options->command)
		return fail("top runs no command, because its output would overwrite the screen; start it separately, and give its pid to -p");
	begin(query, options);
	query->waiters = true;
	query->stalls = true;
	if (reads_files(query, options)) {
		query->dims = DIMS_ALL;
		return finish(query, options);
	}
	/* A row for each pair of task and holder is too many, so tasks need --by task. */
	query->dims = dims_default() | BIT(DIM_PROCESS) | BIT(DIM_HOLDER);
	query->interval = options->interval ?: NSEC_PER_SEC;
	/*
	 * Prefer the default capture, because it knows of waits that began before top did.
	 * If it lacks a dimension that was asked for, use a temporary capture instead.
	 */
	query->until_signal = asked & ~dims_default();
	return finish(query, options);
}

int query_for_diff(struct query *query, const struct options *options)
{
	begin(query, options);
	query->files = (struct string_list){ options->operands, options->operand_count };
	choose_format(query, options);
	if (query->files.count != SIDE_COUNT)
		return fail("diff takes two snapshots, or periods such as 03:00..04:00: lockmon diff BEFORE AFTER");
	if (query->format->kind == FORMAT_OTHER)
		return fail("diff prints a table or json, not %s", query->format->name);
	if (query->view.by.set & BIT(DIM_ADDRESS))
		return fail("diff matches rows by name, and addresses have none; use --by lock");
	/* --threshold must not pass just because a typo in -S left nothing to compare. */
	if (options->threshold.text)
		query->verified_filters |= FILTER_SYMBOLS;
	fit_to_screen(query);
	return finish(query, options);
}

const char *options_capture_name(const struct options *options)
{
	return options->operand_count ? options->operands[0] : DEFAULT_CAPTURE;
}

int query_for_start(struct query *query, const struct options *options)
{
	if (options->user_stacks)
		return fail("only a temporary capture has user stacks; use: lockmon dump -d SECONDS --user-stacks");
	begin(query, options);
	if (!query->view.by.count)
		query->dims = dims_default();
	if (finish(query, options))
		return -1;
	query->source = SOURCE_NAMED;
	query->capture = options_capture_name(options);
	return 0;
}
