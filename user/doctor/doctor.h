/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds out why lockmon cannot run on a host, and how to fix that. Both functions
 * take the result of link_open(), change nothing on the host and keep no state.
 * @root is "" except in tests; see host_open().
 */
#ifndef LOCKMON_DOCTOR_DOCTOR_H
#define LOCKMON_DOCTOR_DOCTOR_H

#include <stdio.h>

#include "kernel/capture.h"
#include "kernel/link.h"
#include "model/capture_info.h"

/*
 * Prints each finding, or with @quiet only the problems. Returns true if none failed. If @fault
 * is LINK_OK, @trial describes a capture whose sources the module has tested, and @running
 * has those that there were before it.
 */
bool doctor_report(FILE *out, const char *root, enum link_fault fault, const struct link *link,
		   const struct capture_info *trial, const struct capture_list *running, bool quiet);

/* Passes the first failed check and its fix to fail(). Returns -1. */
int doctor_explain(const char *root, enum link_fault fault, const struct link *link);

#endif
