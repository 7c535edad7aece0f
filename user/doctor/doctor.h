/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Why lockmon cannot run on a host, and how to mend that. Both calls take the
 * outcome of link_open() and change nothing. @root is as for host_open().
 */
#ifndef LOCKMON_DOCTOR_DOCTOR_H
#define LOCKMON_DOCTOR_DOCTOR_H

#include <stdio.h>

#include "kernel/link.h"

/* Prints each finding, or with @quiet the bad ones. Returns whether none failed. */
bool doctor_report(FILE *out, const char *root, enum link_fault fault, const struct link *link,
		   bool quiet);

/* Records the report's first failure and its mend as the error. Returns -1. */
int doctor_explain(const char *root, enum link_fault fault, const struct link *link);

#endif
