/* SPDX-License-Identifier: GPL-2.0 */
/* The flags of all commands. The parser and --help both work from this table. */
#ifndef LOCKMON_CMD_FLAGS_H
#define LOCKMON_CMD_FLAGS_H

#include "util/util.h"

/* Groups of flags. The table of commands in main.c says which groups each accepts. */
#define TAKES_FILTERS	0x0001	/* -a -C -p --tid -G -Y -L -S --min-wait */
#define TAKES_CAPTURE	0x0002	/* -M --max-stack --stall --probe --vmlinux --kallsyms */
#define TAKES_SOURCE	0x0004	/* -d -i --capture -J --user-stacks --symfs, COMMAND */
#define TAKES_BY	0x0008	/* --by */
#define TAKES_VIEW	0x0010	/* -k -F */
#define TAKES_FORMAT	0x0020	/* --format */
#define TAKES_OUTPUT	0x0040	/* --output */
#define TAKES_INTERVAL	0x0080	/* -I */
#define TAKES_DUMP	0x0100	/* --waiting --histogram */
#define TAKES_PERF	0x0200	/* -t -l --lock-cgroup -o -x -b -f */
#define TAKES_RECORD	0x0400	/* -o FILE --addresses --history --history-limit */
#define TAKES_DIFF	0x0800	/* --threshold */
#define TAKES_COMMON	0x1000	/* -v -q -h: every command */
#define TAKES_LIST	0x2000	/* -E --stack-skip */
#define TAKES_PERIOD	0x4000	/* --since --until */
#define TAKES_HISTORY	0x8000	/* --history-dir */
#define TAKES_STALLS	0x10000	/* --follow --journal */

enum flag_id {
	FLAG_DURATION,
	FLAG_INPUT,
	FLAG_CAPTURE,
	FLAG_SINCE,
	FLAG_UNTIL,
	FLAG_HISTORY_DIR,
	FLAG_INTERVAL,
	FLAG_FOLLOW,
	FLAG_JOURNAL,
	FLAG_ALL,
	FLAG_CPU,
	FLAG_PID,
	FLAG_TID,
	FLAG_CGROUP,
	FLAG_TYPE,
	FLAG_LOCK,
	FLAG_SYMBOL,
	FLAG_MIN_WAIT,
	FLAG_BY,
	FLAG_THREADS,
	FLAG_LOCK_ADDR,
	FLAG_LOCK_CGROUP,
	FLAG_LOCK_OWNER,
	FLAG_KEY,
	FLAG_FIELD,
	FLAG_ENTRIES,
	FLAG_STACK_SKIP,
	FLAG_WAITING,
	FLAG_HISTOGRAM,
	FLAG_SEPARATOR,
	FLAG_FORMAT,
	FLAG_OUTPUT,
	FLAG_RECORD_OUTPUT,
	FLAG_ADDRESSES,
	FLAG_HISTORY,
	FLAG_HISTORY_LIMIT,
	FLAG_THRESHOLD,
	FLAG_ROWS,
	FLAG_MAX_STACK,
	FLAG_STALL,
	FLAG_PROBE,
	FLAG_DELAY,
	FLAG_USER_STACKS,
	FLAG_SYMFS,
	FLAG_VMLINUX,
	FLAG_KALLSYMS,
	FLAG_USE_BPF,
	FLAG_FORCE,
	FLAG_VERBOSE,
	FLAG_QUIET,
	FLAG_HELP,
	FLAG_COUNT
};

struct flag {
	uint32_t group;		/* TAKES_* */
	char letter;		/* or 0 */
	const char *name;
	const char *argument;	/* the value's name in --help, or NULL if it takes none */
	const char *help;
	char *(*choices)(void);	/* returns the valid values, to be freed; may be NULL */
};

extern const struct flag flag_table[FLAG_COUNT];

void flags_help(FILE *out, uint32_t takes);

#endif
