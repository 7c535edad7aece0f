// SPDX-License-Identifier: GPL-2.0
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/options.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/parse.h"

/* For a flag with no letter, getopt_long() returns this plus its enum flag_id. */
#define LONG_ONLY	256
#define MAX_FRAMES	127
#define MIN_PERIOD	NSEC_PER_MSEC

typedef int (*add_item_fn)(struct options *options, char *item);

struct getopt_spec {
	struct option longs[FLAG_COUNT + 1];
	char shorts[2 * FLAG_COUNT + 3];
	uint32_t takes;
};

static int add_items(struct options *options, const char *list, add_item_fn add)
{
	struct string_list items = {};
	int err = string_list_split(&items, list);

	for (size_t i = 0; !err && i < items.count; i++)
		err = add(options, items.items[i]);
	string_list_release(&items);
	return err;
}

static int add_dim(struct options *options, char *name)
{
	int dim = dim_parse(name);

	if (dim < 0)
		return -1;
	dim_list_add(&options->view.by, dim);
	options->user_stacks |= dim == DIM_USER_STACK;
	return 0;
}

static int add_column(struct options *options, char *name)
{
	int column = column_parse(name);

	if (column < 0)
		return -1;
	column_list_add(&options->style.columns, column);
	return 0;
}

static int add_delay(struct options *options, char *item)
{
	struct capture_settings *settings = &options->settings;
	char *at = strchr(item, '@');
	uint64_t ns;

	if (!at || !at[1])
		return fail("'%s' is not TIME@LOCK, such as 100us@tasklist_lock", item);
	*at = '\0';
	if (parse_duration(item, 1, &ns))
		return -1;
	if (ns > LOCKMON_MAX_DELAY_NS)
		return fail("%s is above the limit of %" PRIu64 "ms", item,
			    LOCKMON_MAX_DELAY_NS / NSEC_PER_MSEC);
	settings->delays = grow(settings->delays, settings->delay_count, sizeof(*settings->delays));
	settings->delays[settings->delay_count++] = (struct delay){ xstrdup(at + 1), ns };
	return 0;
}

static int add_input(struct options *options, const char *path)
{
	for (size_t i = 0; !strcmp(path, "-") && i < options->inputs.count; i++) {
		if (!strcmp(options->inputs.items[i], "-"))
			return fail("stdin can be read only once");
	}
	string_list_add(&options->inputs, path);
	return 0;
}

static int set_period(uint64_t *ns, const char *text)
{
	if (parse_duration(text, NSEC_PER_SEC, ns))
		return -1;
	return *ns < MIN_PERIOD ? fail("%s is less than a millisecond", text) : 0;
}

static int set_number(uint32_t *number, const char *text, uint32_t min, uint32_t max)
{
	uint64_t value;

	if (parse_number(text, min, max, &value))
		return -1;
	*number = (uint32_t)value;
	return 0;
}

static int set_key(struct options *options, const char *name)
{
	int column = column_parse(name);

	if (column < 0)
		return -1;
	options->view.sort = column;
	return 0;
}

/* For -E 0 or less, perf shows one row. In our own commands, -E 0 shows every row. */
static int set_entries(struct options *options, const char *text, bool as_perf)
{
	bool negative = as_perf && *text == '-';
	uint32_t entries;

	if (set_number(&entries, text + negative, 0, UINT32_MAX))
		return -1;
	options->view.limit = entries && !negative ? entries : as_perf ? 1 : SIZE_MAX;
	return 0;
}

static int set_rows(struct options *options, const char *text)
{
	if (set_number(&options->settings.rows, text, 1, LOCKMON_MAX_ROWS))
		return fail("%s; the limit is %d rows", error_message(), LOCKMON_MAX_ROWS);
	options->settings.rows = MAX(options->settings.rows, LOCKMON_MIN_ROWS);
	return 0;
}

static int set_stall(struct options *options, const char *text)
{
	if (parse_duration(text, NSEC_PER_SEC, &options->settings.stall))
		return -1;
	if (options->settings.stall < LOCKMON_MIN_STALL_NS ||
	    options->settings.stall > LOCKMON_MAX_STALL_NS)
		return fail("%s is not between 1ms and 1h", text);
	return 0;
}

static int set_probe(struct options *options, const char *name)
{
	if (keyword_is(name, "auto"))
		options->settings.probe = LOCKMON_PROBE_AUTO;
	else if (keyword_is(name, "tracepoint"))
		options->settings.probe = LOCKMON_PROBE_TRACEPOINT;
	else if (keyword_is(name, "kretprobe") || keyword_is(name, "kprobe"))
		options->settings.probe = LOCKMON_PROBE_KRETPROBE;
	else
		return fail("unknown probe '%s'; choose from auto, tracepoint, kretprobe", name);
	return 0;
}

static int set_separator(struct options *options, const char *text)
{
	options->style.separator = text;
	if (strpbrk(text, ":+."))
		return fail("a separator cannot contain ':', '+' or '.', because they occur in fields");
	return 0;
}

/* Returns the field for a flag whose value is stored unparsed. */
static const char **text_field(struct options *options, enum flag_id id)
{
	const char **fields[FLAG_COUNT] = {
		[FLAG_CAPTURE] = &options->capture,
		[FLAG_SINCE] = &options->since,
		[FLAG_UNTIL] = &options->until,
		[FLAG_HISTORY_DIR] = &options->history_dir,
		[FLAG_HISTORY_LIMIT] = &options->history_limit,
		[FLAG_OUTPUT] = &options->output,
		[FLAG_RECORD_OUTPUT] = &options->output,
		[FLAG_SYMFS] = &options->settings.symfs,
		[FLAG_VMLINUX] = &options->settings.vmlinux,
		[FLAG_KALLSYMS] = &options->settings.kallsyms,
	};

	return fields[id];
}

static void set_switch(struct options *options, enum flag_id id)
{
	bool *fields[FLAG_COUNT] = {
		[FLAG_ALL] = &options->all,
		[FLAG_THREADS] = &options->threads,
		[FLAG_LOCK_ADDR] = &options->lock_addr,
		[FLAG_LOCK_CGROUP] = &options->lock_cgroup,
		[FLAG_LOCK_OWNER] = &options->lock_owner,
		[FLAG_WAITING] = &options->waiting,
		[FLAG_FOLLOW] = &options->follow,
		[FLAG_JOURNAL] = &options->journal,
		[FLAG_ADDRESSES] = &options->addresses,
		[FLAG_HISTORY] = &options->history,
		[FLAG_HISTOGRAM] = &options->style.histogram,
		[FLAG_USER_STACKS] = &options->user_stacks,
		[FLAG_VERBOSE] = &options->style.verbose,
		[FLAG_QUIET] = &options->style.quiet,
		[FLAG_HELP] = &options->help,
	};

	if (fields[id])
		*fields[id] = true;
}

static int set_value(struct options *options, enum flag_id id, const char *text, uint32_t takes)
{
	struct filter *filter = &options->filter;

	switch (id) {
	case FLAG_DURATION:
		return set_period(&options->duration, text);
	case FLAG_INTERVAL:
		return set_period(&options->interval, text);
	case FLAG_INPUT:
		return add_input(options, text);
	case FLAG_CPU:
		return filter_add_cpus(filter, text);
	case FLAG_PID:
		return filter_add_pids(filter, text);
	case FLAG_TID:
		return filter_add_tids(filter, text);
	case FLAG_CGROUP:
		return filter_add_cgroups(filter, text);
	case FLAG_TYPE:
		return filter_add_types(filter, text);
	case FLAG_LOCK:
		return filter_add_locks(filter, text);
	case FLAG_SYMBOL:
		return filter_add_symbols(filter, text);
	case FLAG_MIN_WAIT:
		return parse_duration(text, 1, &filter->min_wait);
	case FLAG_BY:
		return add_items(options, text, add_dim);
	case FLAG_KEY:
		return set_key(options, text);
	case FLAG_FIELD:
		return add_items(options, text, add_column);
	case FLAG_ENTRIES:
		return set_entries(options, text, takes & TAKES_PERF);
	case FLAG_STACK_SKIP:
		options->view.raw_stacks = true;
		return set_number(&options->view.stack_skip, text, 0, MAX_FRAMES);
	case FLAG_MAX_STACK:
		return set_number(&options->view.max_stack, text, 1, MAX_FRAMES);
	case FLAG_SEPARATOR:
		return set_separator(options, text);
	case FLAG_FORMAT:
		options->format = format_find(text);
		return options->format ? 0 : -1;
	case FLAG_THRESHOLD:
		return threshold_parse(&options->threshold, text);
	case FLAG_ROWS:
		return set_rows(options, text);
	case FLAG_STALL:
		return set_stall(options, text);
	case FLAG_PROBE:
		return set_probe(options, text);
	case FLAG_DELAY:
		return add_items(options, text, add_delay);
	default:
		*text_field(options, id) = text;
		return 0;
	}
}

static int flag_code(enum flag_id id)
{
	return flag_table[id].letter ? flag_table[id].letter : LONG_ONLY + (int)id;
}

static void build_getopt_spec(struct getopt_spec *spec, uint32_t takes)
{
	/* '+' stops parsing at COMMAND, because the flags after it are COMMAND's own. */
	char *shorts = stpcpy(spec->shorts, takes & TAKES_SOURCE ? "+:" : ":");
	struct option *next = spec->longs;

	spec->takes = takes | TAKES_COMMON;
	for (int id = 0; id < FLAG_COUNT; id++) {
		const struct flag *flag = &flag_table[id];

		if (!(flag->group & spec->takes))
			continue;
		*next++ = (struct option){ flag->name, flag->argument ? required_argument :
						       no_argument, NULL, flag_code(id) };
		if (flag->letter)
			*shorts++ = flag->letter;
		if (flag->letter && flag->argument)
			*shorts++ = ':';
	}
}

static int parse_flag(struct options *options, const struct getopt_spec *spec, int code)
{
	int id = 0;

	while (!(flag_table[id].group & spec->takes) || flag_code(id) != code)
		id++;
	if (!flag_table[id].argument) {
		set_switch(options, id);
		return 0;
	}
	if (!*optarg)
		fail("the value is empty");
	else if (!set_value(options, id, optarg, spec->takes))
		return 0;
	if (flag_table[id].letter)
		return fail("-%c: %s", flag_table[id].letter, error_message());
	return fail("--%s: %s", flag_table[id].name, error_message());
}

static int refuse_flag(const struct getopt_spec *spec, int code, const char *word)
{
	if (code == ':')
		return fail("%s needs a value", word);
	if (!optopt)
		return fail("unknown or ambiguous option '%s'", word);
	if (optopt >= LONG_ONLY || (optopt != ':' && optopt != '+' && strchr(spec->shorts, optopt)))
		return fail("%s takes no value", word);
	return fail("unknown option '-%c'", optopt);
}

static int check_conflicts(const struct options *options)
{
	const char *view = options->threads ? "-t" : options->lock_addr ? "-l" :
			   options->lock_cgroup ? "--lock-cgroup" : NULL;
	const char *period = options->since ? "--since" : options->until ? "--until" : NULL;
	const char *saved = options->inputs.count ? "-i" : period;
	const char *follow = options->journal ? "--journal" : options->follow ? "--follow" : NULL;
	const char *live = options->command ? "a command" : options->duration ? "-d" :
			   options->interval ? "-I" : options->capture ? "--capture" :
			   options->settings.delay_count ? "-J" :
			   options->settings.stall ? "--stall" : NULL;
	const struct {
		bool both;
		const char *first;
		const char *second;
	} pairs[] = {
		{ saved && live, saved, live },
		{ saved && follow, saved, follow },
		{ options->inputs.count && period, "-i", period },
		{ period && options->waiting, period, "--waiting" },
		{ options->history && (saved || live), "--history", saved ?: live },
		{ options->history && options->addresses, "--history", "--addresses" },
		{ options->history && options->output, "--history", "-o" },
		{ options->history && (filter_given(&options->filter) || options->view.by.count),
		  "--history", "a filter or --by" },
		{ options->journal && (options->format || options->output), "--journal",
		  "--format or --output" },
		{ options->threads && options->lock_addr, "-t", "-l" },
		{ options->lock_owner && options->lock_addr, "-o", "-l" },
		{ options->lock_cgroup && (options->threads || options->lock_addr), "--lock-cgroup",
		  view },
		{ options->view.by.count && view, "--by", view },
		{ options->view.by.count && options->lock_owner, "--by", "-o" },
		{ options->format && options->lock_owner && !options->threads, "--format",
		  "-o without -t" },
		{ options->style.separator && options->view.by.count, "-x", "--by" },
		{ options->style.separator && options->format, "-x", "--format" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		if (pairs[i].both)
			return fail("%s and %s do not go together", pairs[i].first,
				    pairs[i].second);
	}
	return 0;
}

/* Parses flags until the end, or until an argument that is not a flag. */
static int parse_flags(struct options *options, const struct getopt_spec *spec, int argc,
		       char **argv)
{
	int code;

	while ((code = getopt_long(argc, argv, spec->shorts, spec->longs, NULL)) != -1) {
		if (code == '?' || code == ':')
			return refuse_flag(spec, code, argv[optind - 1]);
		if (parse_flag(options, spec, code))
			return -1;
	}
	return 0;
}

/*
 * The shell expands "-i *.json" to "-i a.json b.json", so an argument after -i's value is
 * another file, unless "--" comes before it.
 */
static bool is_further_input(const struct options *options, int argc, char **argv)
{
	return options->inputs.count && optind < argc && strcmp(argv[optind - 1], "--") != 0;
}

int options_parse(struct options *options, uint32_t takes, int argc, char **argv)
{
	struct getopt_spec spec = {};

	*options = (struct options){};
	build_getopt_spec(&spec, takes);
	optind = 0;
	if (parse_flags(options, &spec, argc, argv))
		return -1;
	while (is_further_input(options, argc, argv)) {
		if (add_input(options, argv[optind++]) || parse_flags(options, &spec, argc, argv))
			return -1;
	}
	if (takes & TAKES_SOURCE) {
		options->command = optind < argc ? argv + optind : NULL;
	} else {
		options->operands = argv + optind;
		options->operand_count = (size_t)(argc - optind);
	}
	return check_conflicts(options) ?:
	       time_range_parse(&options->period, options->since, options->until, realtime_now());
}

void options_release(struct options *options)
{
	string_list_release(&options->inputs);
	filter_release(&options->filter);
	for (size_t i = 0; i < options->settings.delay_count; i++)
		free(options->settings.delays[i].lock);
	free(options->settings.delays);
}
