/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gathers one capture's records into snapshots. It has no timers: its caller says when
 * to drain, to sample and to take a snapshot. Functions return 0, or -1 with an error.
 */
#ifndef LOCKMON_QUERY_COLLECTOR_H
#define LOCKMON_QUERY_COLLECTOR_H

#include "kernel/saved_filters.h"
#include "model/holder_samples.h"
#include "model/interval.h"
#include "query/plan.h"
#include "query/user_stacks.h"

/**
 * struct collector - set @session and @query, and zero the rest
 * @session: borrowed
 * @query: borrowed
 * @plan: where the query's filters run, for this capture
 * @name: the capture's, or NULL if it is temporary
 * @capture: as it was last read
 * @saved: the filters that a named capture was started with
 * @names_verified: the names in the query's filters have been found to exist
 * @samples_holders: collector_sample() should be called
 * @by_interval: each snapshot holds only what happened since the one before
 * @pending: what has been drained since the last snapshot
 * @records: how many rows the last read brought
 * @waits: finished waits in all reads, to show progress
 * @user_stacks: rows whose user stacks are being unwound
 * @holder_samples: taken since the last snapshot
 * @interval: what earlier snapshots have reported
 */
struct collector {
	struct session *session;
	const struct query *query;
	struct plan plan;
	const char *name;
	struct capture capture;
	struct saved_filters saved;
	bool names_verified;
	bool samples_holders;
	bool by_interval;

	struct snapshot pending;
	size_t records;
	uint64_t waits;
	struct user_stacks user_stacks;
	struct holder_samples holder_samples;
	struct interval interval;
};

/* Starts a temporary capture: of the process @only and its descendants, unless that is 0. */
int collector_start(struct collector *collector, pid_t only);
/* Uses a named capture. With @from_now, snapshots leave out what it has seen so far. */
int collector_attach(struct collector *collector, const struct capture *capture, bool from_now);
void collector_keep(const struct collector *collector, struct intern_gc *gc);
void collector_release(struct collector *collector);

/* These three are for temporary captures. A poll only updates ->capture.info. */
int collector_poll(struct collector *collector);
int collector_drain(struct collector *collector);
/* Samples the stacks of the present holders. The sample stands for @ns of waiting. */
int collector_sample(struct collector *collector, uint64_t ns);

/* Fills the empty @snapshot, filtered. After the @last one, a temporary capture is stopped. */
int collector_take(struct collector *collector, struct snapshot *snapshot, bool last);

#endif
