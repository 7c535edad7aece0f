// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "cmd/flags.h"
#include "query/query.h"

#define HELP_COLUMN	31
#define HELP_WIDTH	48

static char *dim_names(void)
{
	return dims_text(DIMS_ALL, ", ");
}

const struct flag flag_table[FLAG_COUNT] = {
	[FLAG_DURATION] = { TAKES_SOURCE, 'd', "duration", "SECONDS", "capture for this long" },
	[FLAG_INPUT] = { TAKES_SOURCE, 'i', "input", "FILE",
		"read snapshots (- is stdin), and add them up" },
	[FLAG_CAPTURE] = { TAKES_SOURCE, 0, "capture", "NAME", "read a named capture" },
	[FLAG_SINCE] = { TAKES_PERIOD, 0, "since", "TIME",
		"read the history from then on: 10m, 03:12, 'yesterday 23:00', ISO 8601, @SECONDS" },
	[FLAG_UNTIL] = { TAKES_PERIOD, 0, "until", "TIME", "read the history up to then" },
	[FLAG_HISTORY_DIR] = { TAKES_HISTORY, 0, "history-dir", "DIR",
		"where the history is (default: " DEFAULT_HISTORY_DIR ")" },
	[FLAG_FOLLOW] = { TAKES_STALLS, 'f', "follow", NULL,
		"wait for more stalls, and show each as it begins and ends" },
	[FLAG_JOURNAL] = { TAKES_STALLS, 0, "journal", NULL,
		"wait for stalls, and send each to systemd's journal" },
	[FLAG_INTERVAL] = { TAKES_INTERVAL, 'I', "interval", "SECONDS", "report on each interval" },

	[FLAG_ALL] = { TAKES_FILTERS, 'a', "all-cpus", NULL,
		"count the whole system, not just COMMAND" },
	[FLAG_CPU] = { TAKES_FILTERS, 'C', "cpu", "LIST", "waits that begin on these CPUs: 0,2-4" },
	[FLAG_PID] = { TAKES_FILTERS, 'p', "pid", "LIST", "these processes and their descendants" },
	[FLAG_TID] = { TAKES_FILTERS, 0, "tid", "LIST", "these threads" },
	[FLAG_CGROUP] = { TAKES_FILTERS, 'G', "cgroup-filter", "LIST",
		"these cgroups, and those below them" },
	[FLAG_TYPE] = { TAKES_FILTERS, 'Y', "type-filter", "LIST",
		"these types: spinlock, rwsem:W, blocked, all..." },
	[FLAG_LOCK] = { TAKES_FILTERS, 'L', "lock-filter", "LIST",
		"these locks, by name or address" },
	[FLAG_SYMBOL] = { TAKES_FILTERS, 'S', "callstack-filter", "LIST",
		"waits with one of these functions in their stack; part of a name will do" },
	[FLAG_MIN_WAIT] = { TAKES_FILTERS, 0, "min-wait", "TIME",
		"waits at least this long: 50us" },

	[FLAG_BY] = { TAKES_BY, 0, "by", "LIST", "group by any of", dim_names },
	[FLAG_THREADS] = { TAKES_PERF, 't', "threads", NULL, "one row for each thread" },
	[FLAG_LOCK_ADDR] = { TAKES_PERF, 'l', "lock-addr", NULL, "one row for each lock" },
	[FLAG_LOCK_CGROUP] = { TAKES_PERF, 0, "lock-cgroup", NULL, "one row for each cgroup" },
	[FLAG_LOCK_OWNER] = { TAKES_PERF, 'o', "lock-owner", NULL,
		"show holders with -t, or their stacks with -v" },
	[FLAG_KEY] = { TAKES_VIEW, 'k', "key", "COLUMN", "sort by this (default: total)" },
	[FLAG_FIELD] = { TAKES_VIEW, 'F', "field", "LIST",
		"show these columns, by perf's names or any of", column_names },
	[FLAG_ENTRIES] = { TAKES_LIST, 'E', "entries", "N", "show this many rows" },
	[FLAG_STACK_SKIP] = { TAKES_LIST, 0, "stack-skip", "N",
		"skip N frames, instead of all locking code" },
	[FLAG_WAITING] = { TAKES_DUMP, 0, "waiting", NULL,
		"list the waits in progress, and the holders" },
	[FLAG_HISTOGRAM] = { TAKES_DUMP, 0, "histogram", NULL,
		"show a histogram of wait times for each row" },
	[FLAG_SEPARATOR] = { TAKES_PERF, 'x', "field-separator", "SEP", "print perf's CSV" },
	[FLAG_FORMAT] = { TAKES_FORMAT, 0, "format", "NAME",
		"the format (diff, stalls and status: table or json):", format_names },
	[FLAG_OUTPUT] = { TAKES_OUTPUT, 0, "output", "FILE",
		"write the report to FILE; an ending such as .svg or .json chooses the format" },
	[FLAG_RECORD_OUTPUT] = { TAKES_RECORD, 'o', "output", "FILE",
		"save to FILE (default: lockmon.json; - is stdout)" },
	[FLAG_ADDRESSES] = { TAKES_RECORD, 0, "addresses", NULL,
		"save kernel addresses, instead of ids for locks" },
	[FLAG_HISTORY] = { TAKES_RECORD, 0, "history", NULL,
		"add to the history what the default capture has seen since the last time" },
	[FLAG_HISTORY_LIMIT] = { TAKES_RECORD, 0, "history-limit", "SIZE",
		"keep the history within this (default: 256M)" },
	[FLAG_THRESHOLD] = { TAKES_DIFF, 0, "threshold", "LIMIT",
		"fail if waiting grew by more than this" },

	[FLAG_ROWS] = { TAKES_CAPTURE, 'M', "map-nr-entries", "N",
		"how many rows the module may hold" },
	[FLAG_MAX_STACK] = { TAKES_CAPTURE, 0, "max-stack", "N",
		"keep N frames, counting from the lock's caller" },
	[FLAG_STALL] = { TAKES_CAPTURE, 0, "stall", "TIME",
		"log waits this long as stalls (default: 100ms for locks, 1s for blocked waits)" },
	[FLAG_PROBE] = { TAKES_CAPTURE, 0, "probe", "KIND", "auto, tracepoint or kretprobe" },
	[FLAG_DELAY] = { TAKES_SOURCE, 'J', "inject-delay", "TIME@LOCK",
		"hold a contended lock longer, by 10ms at most" },
	[FLAG_USER_STACKS] = { TAKES_SOURCE, 0, "user-stacks", NULL,
		"follow stacks into the application" },
	[FLAG_SYMFS] = { TAKES_SOURCE, 0, "symfs", "DIR",
		"look for programs and debug files in DIR" },
	[FLAG_VMLINUX] = { TAKES_CAPTURE, 0, "vmlinux", "FILE",
		"name static locks from this image" },
	[FLAG_KALLSYMS] = { TAKES_CAPTURE, 0, "kallsyms", "FILE",
		"name static locks from this symbol list" },
	[FLAG_USE_BPF] = { TAKES_PERF, 'b', "use-bpf", NULL, "ignored" },
	[FLAG_FORCE] = { TAKES_PERF, 'f', "force", NULL, "ignored" },

	[FLAG_VERBOSE] = { TAKES_COMMON, 'v', "verbose", NULL, "show more" },
	[FLAG_QUIET] = { TAKES_COMMON, 'q', "quiet", NULL, "leave out headings and notices" },
	[FLAG_HELP] = { TAKES_COMMON, 'h', "help", NULL, "show this help" },
};

/* Word-wraps @text. The cursor is already at @column of the first line. */
static void print_wrapped(FILE *out, int column, const char *text)
{
	for (; *text; text += strspn(text, " "), column = 0) {
		int length = (int)strlen(text);

		if (length > HELP_WIDTH)
			for (length = HELP_WIDTH; length > 1 && text[length] != ' '; length--)
				;
		fprintf(out, "%*s%.*s\n", HELP_COLUMN - column, "", length, text);
		text += length;
	}
}

void flags_help(FILE *out, uint32_t takes)
{
	for (const struct flag *flag = flag_table; flag < flag_table + FLAG_COUNT; flag++) {
		char *choices, *help;
		int width;

		if (!(flag->group & (takes | TAKES_COMMON)))
			continue;
		choices = flag->choices ? flag->choices() : NULL;
		help = xasprintf("%s%s%s", flag->help, choices ? " " : "", choices ?: "");
		width = flag->letter ? fprintf(out, "  -%c, ", flag->letter) :
				       fprintf(out, "      ");
		width += fprintf(out, "--%s %s", flag->name, flag->argument ? flag->argument : "");
		print_wrapped(out, width, help);
		free(help);
		free(choices);
	}
}
