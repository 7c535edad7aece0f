/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The subcommands, which main.c lists. Each returns the exit status, or -1 with
 * an error, which main() prints before it exits with 1.
 */
#ifndef LOCKMON_CMD_COMMANDS_H
#define LOCKMON_CMD_COMMANDS_H

#include "cmd/options.h"

int cmd_dump(struct options *options);
int cmd_contention(struct options *options);
int cmd_record(struct options *options);
int cmd_start(struct options *options);
int cmd_stop(struct options *options);
int cmd_status(struct options *options);
int cmd_top(struct options *options);
int cmd_diff(struct options *options);
int cmd_doctor(struct options *options);

#endif
