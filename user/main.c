// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "cmd/commands.h"
#include "util/error.h"

#define EXIT_USAGE 2

#define TAKES_WAITS	(TAKES_FILTERS | TAKES_CAPTURE | TAKES_SOURCE | TAKES_BY)
#define TAKES_REPORT	(TAKES_VIEW | TAKES_LIST | TAKES_FORMAT | TAKES_OUTPUT)
#define TAKES_PAST	(TAKES_PERIOD | TAKES_HISTORY)

struct command {
	const char *name;
	int (*run)(const struct options *options);
	uint32_t takes;
	size_t max_operands;
	const char *operands;
	const char *summary;
};

static const struct command commands[] = {
	{ "dump", cmd_dump, TAKES_WAITS | TAKES_PAST | TAKES_REPORT | TAKES_INTERVAL | TAKES_DUMP,
	  0, "[-- COMMAND]", "Report which locks were waited for, from where and how long" },
	{ "stalls", cmd_stalls, (TAKES_WAITS & ~TAKES_BY) | TAKES_PAST | (TAKES_REPORT & ~TAKES_VIEW) |
	  TAKES_STALLS, 0, "[-- COMMAND]", "List the times when waits were long, and who was to blame" },
	{ "record", cmd_record, TAKES_WAITS | TAKES_PAST | TAKES_RECORD,
	  0, "[-- COMMAND]", "Save a snapshot, to look at later or elsewhere" },
	{ "contention", cmd_contention, TAKES_WAITS | TAKES_REPORT | TAKES_INTERVAL | TAKES_PERF,
	  0, "[-- COMMAND]", "Report as 'perf lock contention' does, with its flags" },
	{ "top", cmd_top, TAKES_WAITS | TAKES_PAST | TAKES_VIEW | TAKES_LIST | TAKES_INTERVAL,
	  0, "", "Watch waits as they happen" },
	{ "diff", cmd_diff, TAKES_FILTERS | TAKES_BY | TAKES_REPORT | TAKES_DIFF | TAKES_HISTORY,
	  2, "BEFORE AFTER", "Compare two snapshots, or two periods such as 03:00..04:00" },
	{ "start", cmd_start, TAKES_FILTERS | TAKES_CAPTURE | TAKES_BY,
	  1, "[NAME]", "Start a capture that runs until it is stopped" },
	{ "stop", cmd_stop, 0, 1, "[NAME]", "Stop a capture that 'start' began" },
	{ "status", cmd_status, TAKES_FORMAT, 0, "", "List the captures that are running" },
	{ "doctor", cmd_doctor, 0, 0, "", "Check this host, and say how to fix what is wrong" },
};

static void print_usage(FILE *out)
{
	fputs("Usage: lockmon COMMAND [OPTIONS]\n\nProfiles waits for kernel locks.\n\n", out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-12s%s\n", commands[i].name, commands[i].summary);
	fputs("\nTry 'lockmon dump -d 5', 'lockmon COMMAND --help' or 'man lockmon'.\n", out);
}

static void print_help(const struct command *command)
{
	printf("Usage: lockmon %s [OPTIONS]%s%s\n\n%s.\n\n", command->name,
	       *command->operands ? " " : "", command->operands, command->summary);
	flags_help(stdout, command->takes);
}

/* As in perf, a command can be shortened to three letters or more, if that is unambiguous. */
static const struct command *find_command(const char *name)
{
	const struct command *found = NULL;
	size_t matches = 0;

	for (size_t i = 0; i < ARRAY_SIZE(commands) && strlen(name) >= 3; i++) {
		if (!strncmp(commands[i].name, name, strlen(name))) {
			found = &commands[i];
			matches++;
		}
	}
	return matches == 1 ? found : NULL;
}

/* perf accepts some flags before the command's name, so move the name in front of them. */
static void move_command_first(int argc, char **argv)
{
	static const char *const with_file[] = {
		"-i", "--input", "--output", "--vmlinux", "--kallsyms",
	};
	int at = 0;

	for (; at < argc && *argv[at] == '-'; at++) {
		for (size_t i = 0; i < ARRAY_SIZE(with_file); i++) {
			if (!strcmp(argv[at], with_file[i])) {
				at++;
				break;
			}
		}
	}
	if (at < argc && find_command(argv[at])) {
		char *name = argv[at];

		memmove(argv + 1, argv, (size_t)at * sizeof(*argv));
		*argv = name;
	}
}

static int usage_error(const struct command *command)
{
	fprintf(stderr, "lockmon: %s\nTry 'lockmon %s%s--help'.\n", error_message(),
		command ? command->name : "", command ? " " : "");
	return EXIT_USAGE;
}

static int run(const struct command *command, struct options *options, int argc, char **argv)
{
	if (options_parse(options, command->takes, argc, argv))
		return usage_error(command);
	if (options->help) {
		print_help(command);
		return EXIT_SUCCESS;
	}
	if (options->operand_count > command->max_operands) {
		fail("unexpected argument '%s'", options->operands[command->max_operands]);
		return usage_error(command);
	}
	notices_silence(options->style.quiet);
	return command->run(options);
}

static int dispatch(int argc, char **argv)
{
	bool help = !strcmp(*argv, "help") || !strcmp(*argv, "--help") || !strcmp(*argv, "-h");
	const char *name = help && argc > 1 ? argv[1] : *argv;
	const struct command *command = find_command(name);
	struct options options;
	int status;

	if (!strcmp(name, "--version") || !strcmp(name, "-V") || !strcmp(name, "version")) {
		puts("lockmon " LOCKMON_VERSION);
	} else if (help && argc == 1) {
		print_usage(stdout);
	} else if (!command) {
		fail("unknown command '%s'", name);
		return usage_error(NULL);
	} else if (help) {
		print_help(command);
	} else {
		status = run(command, &options, argc, argv);
		options_release(&options);
		return status;
	}
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	int status;

	if (argc < 2) {
		print_usage(stderr);
		return EXIT_USAGE;
	}
	move_command_first(argc - 1, argv + 1);
	status = dispatch(argc - 1, argv + 1);
	if (status >= 0 && (fflush(stdout) || ferror(stdout)))
		status = fail("cannot write to stdout: %m");
	if (status >= 0)
		return status;
	fprintf(stderr, "lockmon: %s\n", error_message());
	return EXIT_FAILURE;
}
