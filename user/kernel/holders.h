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
 * Fills in the holder's state and stack for each of @snapshot's waiters, which were read
 * from the capture @name at the time @read_at. If the waiters form a cycle that a second
 * read does not confirm, it clears those holders, so that no false deadlock is reported.
 */
int holders_describe(struct link *link, const char *name, struct snapshot *snapshot,
		     uint64_t read_at);

/*
 * For each wait in progress in the link's temporary capture, adds to @samples its holder's
 * stack, with a weight of @ns. @names must name locks as it does for the capture's rows.
 */
int holders_sample(struct link *link, const struct read_callbacks *names,
		   struct holder_samples *samples, uint64_t ns);

#endif
