/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The parsed command line. It holds only what was typed, with no defaults filled in: zero
 * or NULL means that a flag was not given. query_build.h turns it into a query.
 *
 * It owns its lists, its filter and its -J delays. Other strings point into argv.
 */
#ifndef LOCKMON_CMD_OPTIONS_H
#define LOCKMON_CMD_OPTIONS_H

#include "cmd/flags.h"
#include "model/comparison.h"
#include "query/query.h"

struct options {
	/* Where the waits come from. */
	struct string_list inputs;	/* -i */
	const char *capture;		/* --capture */
	const char *since;
	const char *until;
	struct time_range period;	/* from those two */
	const char *history_dir;
	uint64_t duration;		/* -d, in nanoseconds */
	uint64_t interval;		/* -I, in nanoseconds */
	char **command;			/* for execvp() */
	bool all;			/* -a */
	struct filter filter;

	/* How they are captured. */
	struct capture_settings settings;
	bool user_stacks;		/* also set by --by user-stack */

	/* What is shown. */
	struct view_spec view;		/* --by -k -E --max-stack --stack-skip */
	struct style style;		/* -F -x -v -q --histogram */
	const struct format *format;
	const char *output;		/* --output, or record's -o */
	bool waiting;
	bool follow;
	bool journal;
	bool addresses;
	bool history;
	const char *history_limit;
	struct threshold threshold;

	/* perf's views. */
	bool threads;			/* -t */
	bool lock_addr;			/* -l */
	bool lock_cgroup;
	bool lock_owner;		/* -o */

	/* The arguments that are not flags. With TAKES_SOURCE they go in @command instead. */
	char **operands;
	size_t operand_count;
	bool help;
};

/*
 * @argv[0] is the subcommand, and @argv must outlive @options. Returns -1 with an
 * error if a flag is bad, or two flags conflict. Release @options either way.
 */
int options_parse(struct options *options, uint32_t takes, int argc, char **argv);
void options_release(struct options *options);

#endif
