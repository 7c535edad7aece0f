/* SPDX-License-Identifier: GPL-2.0 */
/* Where a command gets its snapshots: files, or the module. */
#ifndef LOCKMON_CMD_SOURCE_H
#define LOCKMON_CMD_SOURCE_H

#include "cmd/options.h"

/*
 * Adds the file @path ("-" is stdin) to @snapshot, which is empty or holds other
 * files. Keeps those of @dims that all of them have.
 */
int source_add_file(struct snapshot *snapshot, const char *path, uint32_t dims);

/* The same for each file of -i, keeping also what the filters need. */
int source_add_inputs(struct snapshot *snapshot, const struct options *options, uint32_t dims);

/* Returns 0, or -1 with an error, which ends the run. It must keep nothing interned. */
typedef int (*report_fn)(const struct options *options, const struct snapshot *snapshot,
			 FILE *out);

/*
 * Calls @report with the snapshot that @options ask for, or one per interval.
 * It keeps @dims if it can, and what the filters need. Output goes to
 * options->output, else to @stream. Returns COMMAND's exit status (0 if there is
 * none), or -1 with an error.
 */
int source_report(const struct options *options, uint32_t dims, report_fn report, FILE *stream);

#endif
