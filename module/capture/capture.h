/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Starts, finds and stops captures. Process context. The locks are inside capture.c.
 *
 * A capture runs for as long as anyone holds a reference to it. The list of captures
 * holds one until the capture is stopped, and a reader holds one while it copies the
 * rows.
 */
#ifndef LM_CAPTURE_CAPTURE_H
#define LM_CAPTURE_CAPTURE_H

#include <linux/kref.h>

#include "capture/fold.h"
#include "capture/watchdog.h"
#include "source/attach.h"

/* A capture is identified by its name or, if it is temporary, by the socket that owns it. */
struct lm_capture_id {
	char name[LOCKMON_MAX_NAME];
	const struct net *net;
	u32 portid;
};

/* What to start. lm_capture_start() frees @filter and @delays in the end, even if it fails. */
struct lm_capture_config {
	struct lm_capture_id id;
	u32 dims;
	unsigned int depth;
	unsigned int rows;
	enum lockmon_probe probe;
	bool retest;
	u64 threshold;
	struct lm_filter *filter;
	struct lm_delays *delays;
	const u8 *note;
	size_t note_size;
};

/* Nothing here changes while the capture runs, except inside @state, @fold and @watchdog. */
struct lm_capture {
	struct list_head node;
	struct kref references;
	struct lm_capture_id id;
	struct lm_probe_state state;
	struct lm_fold fold;
	struct lm_watchdog_worker watchdog;
	struct lm_attachment attachment;
	u64 random_id;	/* lets a reader tell that two snapshots are of this capture */
	u64 started;
	size_t memory;	/* leaving out the tables that come and go with CPUs */
	bool uses_cgroups;
	pid_t starter;
	size_t note_size;
	u8 note[];
};

/* Stops every capture. The caller has made sure that no more requests can arrive. */
void lm_captures_stop_all(void);

/* Call this once nobody has a reference to a capture. */
void lm_captures_exit(void);

/* A capture that is starting has probes, but cannot be found yet. This waits until it can. */
void lm_captures_await_start(void);

/* Returns a reference to the new capture, or an error. *@why may then explain the error. */
struct lm_capture *lm_capture_start(const struct lm_capture_config *config, const char **why);
/*
 * Returns false if there is no such capture. Detaching the probes waits for RCU grace
 * periods, so a worker does it. This waits for the worker only if the capture is named.
 */
bool lm_capture_stop(const struct lm_capture_id *id);

/* Returns a reference, or NULL. */
struct lm_capture *lm_capture_get(const struct lm_capture_id *id);
/* Takes a reference to each running capture, and returns how many there are. */
unsigned int lm_capture_get_all(struct lm_capture *captures[LOCKMON_MAX_CAPTURES]);
void lm_capture_put(struct lm_capture *capture);

static inline bool lm_capture_is_named(const struct lm_capture *capture)
{
	return capture->id.name[0];
}

#endif /* LM_CAPTURE_CAPTURE_H */
