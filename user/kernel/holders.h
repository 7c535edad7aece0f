/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds out where lock holders are. The module names a wait's holder, /proc
 * gives its stack, and a second read confirms that it still held the lock.
 * Functions return 0, or -1 with an error.
 */
#ifndef LOCKMON_KERNEL_HOLDERS_H
#define LOCKMON_KERNEL_HOLDERS_H

#include "kernel/capture.h"
#include "model/holder_samples.h"

/*
 * Gives each of @snapshot's waiters, which were read from the capture @name at
 * the moment @read_at, its holder's state and stack. Leaves no cycle of waiters
 * that did not last.
 */
int holders_describe(struct link *link, const char *name, struct snapshot *snapshot,
		     uint64_t read_at);

/*
 * Adds to @seen a sample, worth @ns, for each wait in progress in the link's own
 * capture. Locks are named by @names, as the capture's rows are.
 */
int holders_sample(struct link *link, const struct record_sink *names, struct holder_samples *seen,
		   uint64_t ns);

#endif
