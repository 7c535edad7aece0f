/* SPDX-License-Identifier: GPL-2.0 */
/* The command line, parsed. Zero or NULL means that a flag was not given. */
#ifndef LOCKMON_CMD_OPTIONS_H
#define LOCKMON_CMD_OPTIONS_H

#include "cmd/flags.h"
#include "format/format.h"

/* -J TIME@LOCK */
struct delay {
	char *lock;
	uint64_t ns;
};

struct options {
	/* Where the waits come from. */
	struct string_list inputs;	/* -i */
	const char *capture;		/* --capture */
	uint64_t duration;		/* -d, in nanoseconds */
	uint64_t interval;		/* -I, in nanoseconds */
	char **command;			/* for execvp() */
	bool all;			/* -a */
	struct filter filter;

	/* How they are captured. */
	uint32_t rows;			/* -M */
	enum lockmon_probe probe;
	struct delay *delays;
	size_t delay_count;
	bool user_stacks;		/* also set by --by user-stack */
	const char *symfs;
	const char *vmlinux;
	const char *kallsyms;

	/* Set by commands, not by flags. */
	bool until_signal;		/* with no source named, capture until a signal */
	bool command_to_stderr;		/* the report needs stdout to itself */
	bool list_waiters;		/* fill in snapshot.waiters; --waiting sets it */
	bool secret_output;		/* an output file is for its owner alone */

	/* What is shown. view.filter points at the filter above. */
	struct view_spec view;		/* --by -k -E --max-stack --stack-skip */
	struct style style;		/* -F -x -v -q --histogram */
	const struct format *format;
	const char *output;		/* --output, or record's -o */
	bool waiting;
	const char *threshold;		/* as typed */

	/* perf's views. */
	bool threads;			/* -t */
	bool lock_addr;			/* -l */
	bool lock_cgroup;
	bool lock_owner;		/* -o */

	/* Words that are not flags, unless the command takes TAKES_SOURCE. */
	char **operands;
	size_t operand_count;
	bool help;
};

/*
 * @argv[0] is the subcommand, and @argv must outlive @options. Records an error
 * and returns -1 on bad flags, or flags at odds. Release @options either way.
 */
int options_parse(struct options *options, uint32_t takes, int argc, char **argv);
void options_release(struct options *options);

/* Groups by @list, such as "lock,caller", unless --by was given. */
void options_default_by(struct options *options, const char *list);
/* Without -E, shows a terminal only as much of a table as keeps its top in sight. */
void options_fit_to_screen(struct options *options);

#endif
