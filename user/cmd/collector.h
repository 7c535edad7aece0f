/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gathers one capture's records into snapshots. It keeps no time: its caller
 * says when to drain, sample and take. Functions return 0, or -1 with an error.
 */
#ifndef LOCKMON_CMD_COLLECTOR_H
#define LOCKMON_CMD_COLLECTOR_H

#include "cmd/session.h"
#include "cmd/user_stacks.h"
#include "kernel/saved_filters.h"
#include "model/holder_samples.h"
#include "model/interval.h"

struct collector {
	struct session *session;
	const struct options *options;
	const char *name;		/* NULL for a temporary capture */
	struct capture capture;		/* as last read */
	struct note note;
	uint32_t applied;		/* FILTER_*, as in a snapshot */
	uint32_t checked;
	bool samples_holders;

	struct snapshot pending;	/* drained since the last take */
	struct skipped skipped;
	size_t records;			/* rows in the last read */
	uint64_t waits;			/* in all reads */
	struct user_stacks user_stacks;
	struct holder_samples holder_samples;
	struct interval interval;
	bool by_interval;
};

/*
 * Each of these sets up a collector that is zero but for its first two members.
 * The first starts a temporary capture, of the process @only if that is not 0.
 */
int collector_start(struct collector *collector, uint32_t dims, pid_t only);
/* With @from_now, snapshots leave out what @capture has seen so far. */
int collector_attach(struct collector *collector, const struct capture *capture, uint32_t dims,
		     bool from_now);
void collector_keep(const struct collector *collector, struct intern_gc *gc);
void collector_release(struct collector *collector);

/* These three are for temporary captures. A glance only updates ->capture.info. */
int collector_glance(struct collector *collector);
int collector_drain(struct collector *collector);
/* The sample stands for @ns. */
int collector_sample(struct collector *collector, uint64_t ns);

/* Fills the empty @snapshot. After the @last, a temporary capture is stopped. */
int collector_take(struct collector *collector, struct snapshot *snapshot, bool last);

#endif
