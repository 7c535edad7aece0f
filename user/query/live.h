/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Takes snapshots from the running kernel, through a temporary capture or a named one.
 *
 * With query->interval, each snapshot holds only what happened since the one before, so the
 * snapshots add up. A wait that spans several is counted in the first, and its time is
 * divided among them. Functions that fail record an error.
 */
#ifndef LOCKMON_QUERY_LIVE_H
#define LOCKMON_QUERY_LIVE_H

#include "model/intern_gc.h"
#include "query/query.h"

struct live;

/*
 * Starts or attaches to the capture, and runs the query's command. @query must outlive the
 * result, which is NULL on failure. While the capture runs, SIGINT, SIGTERM, SIGHUP and
 * SIGQUIT end it instead of killing the program, so the report is still printed.
 */
struct live *live_open(const struct query *query);
/* Frees @live. Returns the command's exit status, or 0 if there was no command. */
int live_close(struct live *live);

/*
 * Waits until a report is due and fills the empty @snapshot, which the caller releases.
 * Returns 1, or 0 if there are no more reports, or -1. It may run the garbage collector, so
 * the caller must hold no interned pointers across the call.
 *
 * A recording whose capture is lost gets what had been read, and the error on the next call.
 */
int live_next(struct live *live, struct snapshot *snapshot);
/* Call these around writing a report to @fd, so that a signal can end a write that is stuck. */
void live_begin_output(const struct live *live, int fd);
void live_end_output(const struct live *live);

/* The rest of this file is live_next() in separate steps, for top, which also waits for keys. */
enum live_event {
	LIVE_FAILED = -1,
	LIVE_DUE,	/* an interval is over */
	LIVE_ENDED,	/* the duration or the command is over, or a signal came */
	LIVE_WOKEN,	/* @fd is readable, a signal handler ran, or gc_is_due() */
};

/* Sleeps until the next event, and drains the capture as needed meanwhile. @fd may be -1. */
enum live_event live_wait(struct live *live, int fd);
/* Fills the empty @snapshot at any time. Returns 0 or -1; release it either way. */
int live_take(struct live *live, struct snapshot *snapshot);
/* Marks what @live holds, and finishes @gc. The caller must first mark what it holds. */
void live_gc(const struct live *live, struct intern_gc *gc);

#endif
