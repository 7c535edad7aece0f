/* SPDX-License-Identifier: GPL-2.0 */
/* Prints the module's state and its captures. */
#ifndef LOCKMON_FORMAT_STATUS_H
#define LOCKMON_FORMAT_STATUS_H

#include <stdio.h>

#include "model/capture_info.h"
#include "model/snapshot.h"

/* Strings are sanitized. */
struct capture_status {
	const char *name;	/* NULL if temporary */
	const char *filters;	/* NULL if there are none, or they are not known */
	uint32_t wanted;	/* the types that it was asked for */
	struct capture_info info;
};

struct status {
	const char *version;	/* the module's */
	uint32_t covered;	/* the types that a new capture would cover */
	struct capture_status captures[LOCKMON_MAX_CAPTURES];
	size_t count;
};

void status_print_table(FILE *out, const struct status *status);
void status_print_json(FILE *out, const struct status *status);

#endif
