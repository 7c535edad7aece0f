/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Collects one capture's records into snapshots. It has no timers: live.c decides when to
 * drain and when to take a snapshot. To drain is to read the
 * finished rows and remove them from the module, which frees their space.
 *
 * Functions return 0, or -1 with an error.
 */
#ifndef LOCKMON_QUERY_COLLECTOR_H
#define LOCKMON_QUERY_COLLECTOR_H

#include "kernel/saved_filters.h"
#include "model/interval.h"
#include "query/plan.h"
#include "query/user_stacks.h"

/**
 * struct collector - set @session and @query, and zero the rest
 * @session: borrowed
 * @query: borrowed
 * @plan: where the query's filters run, for this capture
 * @name: the capture's name, or NULL if it is temporary
 * @capture: the module's description of the capture, from the last read
 * @saved: the filters that a named capture was started with
 * @names_verified: the names in the query's filters have been found to exist
 * @by_interval: each snapshot holds only what happened since the one before
 * @pending: what has been drained since the last snapshot
 * @records: how many rows the last read returned
 * @waits: finished waits in all reads so far, for the progress line
 * @rows_read: when rows were last added to @pending, or 0 if none have been
 * @stalls_read: when the log of stalls last was
 * @user_stacks: rows whose user stacks are being unwound
 * @interval: what earlier snapshots have reported
 * @failure: the error that ended a recording early, or NULL
 */
struct collector {
	struct session *session;
	const struct query *query;
	struct plan plan;
	const char *name;
	struct capture capture;
	struct saved_filters saved;
	bool names_verified;
	bool by_interval;

	struct snapshot pending;
	size_t records;
	uint64_t waits;
	uint64_t rows_read;
	uint64_t stalls_read;
	struct user_stacks user_stacks;
	struct interval interval;
	char *failure;
};

/*
 * Starts a temporary capture. If @only is not 0, it counts only that process and its
 * descendants.
 */
int collector_start(struct collector *collector, pid_t only);
/* Uses no capture, so that a snapshot has waiters and no rows. */
void collector_without_capture(struct collector *collector);
/* Uses a named capture. With @from_now, snapshots leave out what it has seen so far. */
int collector_attach(struct collector *collector, const struct capture *capture, bool from_now);
/* Marks the collector's interned data as in use: see intern_gc.h. */
void collector_keep(const struct collector *collector, struct intern_gc *gc);
void collector_release(struct collector *collector);

/*
 * These two are only for temporary captures. collector_poll() reads no rows: it only
 * updates ->capture.info, which says how full the store is.
 */
int collector_poll(struct collector *collector);
int collector_drain(struct collector *collector);

/* For a recording: reads what a drain does not, in case the capture goes before the end. */
int collector_checkpoint(struct collector *collector);
/*
 * Call this after an error. If it returns true, the query is a recording, and the next snapshot
 * is its last and has what had been read. collector_check_whole() then fails with that error.
 */
bool collector_salvage(struct collector *collector);
int collector_check_whole(const struct collector *collector);

/*
 * Fills the empty @snapshot and applies the filters. With @last, it also stops a temporary
 * capture. The caller releases @snapshot even on failure.
 */
int collector_take(struct collector *collector, struct snapshot *snapshot, bool last);

/*
 * Fills the empty @snapshot with all that the default capture has seen, or without @rows just its
 * stalls. It holds no kernel addresses. This does not load the module.
 */
int collector_take_default(struct snapshot *snapshot, bool rows);

#endif
