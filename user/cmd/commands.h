/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The subcommands, which main.c lists. Each returns its exit status, or records an error
 * with fail() and returns -1. main() then prints the error and exits with 1.
 */
#ifndef LOCKMON_CMD_COMMANDS_H
#define LOCKMON_CMD_COMMANDS_H

#include "cmd/options.h"

int cmd_dump(const struct options *options);
int cmd_contention(const struct options *options);
int cmd_record(const struct options *options);
int cmd_stalls(const struct options *options);
int cmd_start(const struct options *options);
int cmd_stop(const struct options *options);
int cmd_status(const struct options *options);
int cmd_top(const struct options *options);
int cmd_diff(const struct options *options);
int cmd_doctor(const struct options *options);

#endif
