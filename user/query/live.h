/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Snapshots from the running kernel, by a temporary capture or a named one.
 *
 * With query->interval, each snapshot holds what happened since the one
 * before, so that they add up: a wait is counted in the first that sees it, and
 * each has the part of its time that fell there. Failures record an error.
 */
#ifndef LOCKMON_QUERY_LIVE_H
#define LOCKMON_QUERY_LIVE_H

#include "model/intern_gc.h"
#include "query/query.h"

struct live;

/*
 * Opens the source of @query, which must outlive the result, and starts its command.
 * Until the source ends, SIGINT and SIGTERM end the source and not the program.
 */
struct live *live_open(const struct query *query);
/* Returns the command's exit status, or 0 if there is none. */
int live_close(struct live *live);

/*
 * Waits until a report is due and fills the empty @snapshot. Returns 1, 0 if
 * there are no more, or -1. It sweeps, so the caller must hold nothing interned.
 */
int live_next(struct live *live, struct snapshot *snapshot);

/* The parts of live_next(), for a caller with other things to wait for. */
enum live_event {
	LIVE_FAILED = -1,
	LIVE_DUE,	/* an interval is over */
	LIVE_ENDED,	/* so is the duration or the command, or a signal came */
	LIVE_WOKEN,	/* @fd can be read, a signal handler ran, or a sweep is due */
};

/* Keeps the capture drained meanwhile. @fd may be -1. */
enum live_event live_wait(struct live *live, int fd);
/* Fills the empty @snapshot at any time. Returns 0 or -1; release it either way. */
int live_take(struct live *live, struct snapshot *snapshot);
/* Finishes @sweep, which has been shown all that the caller holds. */
void live_gc(const struct live *live, struct intern_gc *gc);

#endif
