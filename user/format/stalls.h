/* SPDX-License-Identifier: GPL-2.0 */
/* Prints stalls: for "lockmon stalls", and for the reports that mention the worst. */
#ifndef LOCKMON_FORMAT_STALLS_H
#define LOCKMON_FORMAT_STALLS_H

#include <jansson.h>

#include "format/format.h"
#include "model/stall.h"

/* Such as "inode.i_rwsem (rwsem:W). Culprit: dd (812)...". The caller frees it. */
char *stall_summary(const struct stall *stall);
json_t *stall_json(const struct stall *stall, const struct view_spec *spec);

/* With style->repeated, these print only the stalls, as more are to follow. */
void stalls_print_table(FILE *out, const struct snapshot *snapshot, const struct view_spec *spec,
			const struct style *style);
void stalls_print_json(FILE *out, const struct snapshot *snapshot, const struct view_spec *spec,
		       const struct style *style);

/* For a report on rows. These do nothing if the snapshot has no list of stalls. */
void stalls_print_worst(FILE *out, const struct snapshot *snapshot);
void stalls_set_worst(json_t *report, const struct snapshot *snapshot, const struct view_spec *spec);

#endif
