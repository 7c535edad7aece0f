/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A query describes everything that a command asks for: where the waits come from, what to
 * load, which waits to keep and how to show them. cmd/query_build.c makes it from the
 * command line, and nothing changes it afterwards. It borrows its strings and lists, and
 * owns nothing.
 *
 * Where each filter is applied also depends on the module and the host, so that is decided
 * later: see plan.h.
 */
#ifndef LOCKMON_QUERY_QUERY_H
#define LOCKMON_QUERY_QUERY_H

#include "format/format.h"
#include "model/filter.h"
#include "query/output.h"
#include "util/moment.h"

/* The capture that commands mean when they are given no name. */
#define DEFAULT_CAPTURE "default"
#define DEFAULT_HISTORY_DIR "/var/lib/lockmon"
#define DEFAULT_HISTORY_LIMIT (UINT64_C(256) << 20)

enum query_source {
	SOURCE_FILES,		/* or history, if there are none */
	SOURCE_NAMED,		/* a named capture */
	SOURCE_DEFAULT,		/* the capture "default" if it runs, or else a temporary one */
	SOURCE_TEMPORARY,
};

/* -J TIME@LOCK */
struct delay {
	char *lock;
	uint64_t ns;
};

/* Settings for a new capture, and for naming what it finds. Zero means the default. */
struct capture_settings {
	uint32_t rows;			/* -M */
	enum lockmon_probe probe;
	uint64_t stall;			/* the threshold */
	struct delay *delays;
	size_t delay_count;
	const char *symfs;
	const char *vmlinux;
	const char *kallsyms;
};

/**
 * struct query - what a command asks for
 * @source: where the waits come from
 * @files: for SOURCE_FILES
 * @period: for history
 * @history_dir: where that is kept
 * @capture: for SOURCE_NAMED and SOURCE_DEFAULT, the capture's name
 * @command: to run while capturing, for execvp(); or NULL
 * @duration: how long to capture, or 0 to leave that to a command or a signal
 * @interval: the time between reports, or 0 for one report
 * @follow: report whenever there is news of a stall
 * @until_signal: with no duration or command, a temporary capture waits for a signal
 * @only_command: a temporary capture counts @command and its descendants alone
 * @command_to_stderr: send @command's stdout to stderr, so that it cannot corrupt the report
 * @why_temporary: a flag that ruled out reading the default capture, or NULL
 * @settings: for a new capture
 * @events_only: a new capture counts only what the locks' own tracepoints or kprobes report
 * @depth: frames that a new capture keeps, or 0 for the default
 * @required_dims: the query fails if its source lacks one of these
 * @dims: the dimensions to load if the source has them. The plan adds those that filters need.
 * @rows: whether rows are wanted
 * @waiters: whether the list of waits in progress is wanted
 * @stalls: whether stalls are
 * @filter: which waits to keep
 * @late_filters: the FILTER_* that the subcommand applies itself, and that the plan leaves
 *	alone
 * @verified_filters: FILTER_* whose names are an error if they match nothing
 * @view: how to group and sort the rows
 * @style: how to print them
 * @format: the output format, or NULL if the subcommand prints in its own way
 * @output: the file to write, or NULL
 * @output_kind: how that file replaces an earlier one
 * @recording: the waits exist nowhere else, so they must be saved whatever goes wrong
 * @without_addresses: locks get ids in place of their kernel addresses
 */
struct query {
	enum query_source source;
	struct string_list files;
	struct time_range period;
	const char *history_dir;
	const char *capture;
	char *const *command;
	uint64_t duration;
	uint64_t interval;
	bool follow;
	bool until_signal;
	bool only_command;
	bool command_to_stderr;
	const char *why_temporary;
	struct capture_settings settings;
	bool events_only;
	uint32_t depth;

	uint32_t required_dims;
	uint32_t dims;
	bool rows;
	bool waiters;
	bool stalls;

	struct filter filter;
	uint32_t late_filters;
	uint32_t verified_filters;

	struct view_spec view;
	struct style style;
	const struct format *format;
	const char *output;
	enum output_kind output_kind;
	bool recording;
	bool without_addresses;
};

#endif
