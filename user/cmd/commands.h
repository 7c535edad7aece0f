/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The subcommands, which main.c lists. Each returns the exit status, or -1 with
 * an error, which main() prints before it exits with 1.
 */
#ifndef LOCKMON_CMD_COMMANDS_H
#define LOCKMON_CMD_COMMANDS_H

#include "cmd/options.h"

int cmd_dump(const struct options *options);
int cmd_contention(const struct options *options);
int cmd_record(const struct options *options);
int cmd_start(const struct options *options);
int cmd_stop(const struct options *options);
int cmd_status(const struct options *options);
int cmd_top(const struct options *options);
int cmd_diff(const struct options *options);
int cmd_doctor(const struct options *options);

#endif
