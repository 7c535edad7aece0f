/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The running captures, and their lives. Process context.
 *
 * A capture runs for as long as anyone has a reference: the list of captures, until
 * it is stopped, and a reader, while it copies out a report.
 */
#ifndef LM_CAPTURE_CAPTURE_H
#define LM_CAPTURE_CAPTURE_H

#include <linux/kref.h>

#include "capture/fold.h"
#include "source/attach.h"

/* A name, or else, for a temporary capture, the netlink socket that owns it. */
struct lm_capture_id {
	char name[LOCKMON_MAX_NAME];
	const struct net *net;
	u32 portid;
};

/* What to start. lm_capture_start() takes over @filter and @delays, whatever happens. */
struct lm_capture_config {
	struct lm_capture_id id;
	u32 dims;
	unsigned int depth;
	unsigned int rows;
	enum lockmon_probe probe;
	struct lm_filter *filter;
	struct lm_delays *delays;
	const u8 *note;
	size_t note_size;
};

/* Nothing here changes while it runs, except inside @fold. */
struct lm_capture {
	struct list_head node;
	struct kref references;
	struct lm_capture_id id;
	struct lm_fold fold;
	struct lm_attachment attachment;
	u64 random_id;	/* lets a reader tell that two snapshots are of this capture */
	u64 started;
	size_t memory;
	pid_t starter;
	size_t note_size;
	u8 note[];
};

int lm_captures_init(void);
/* Stops them all. No new request may be able to arrive. */
void lm_captures_exit(void);

/* Returns a reference, or an error, about which *@why may say more. */
struct lm_capture *lm_capture_start(const struct lm_capture_config *config, const char **why);
/*
 * Returns false if there is no such capture. Detaching takes grace periods, which the
 * owner of a temporary capture is spared: a worker sees to it.
 */
bool lm_capture_stop(const struct lm_capture_id *id);

/* Returns a reference, or NULL. */
struct lm_capture *lm_capture_get(const struct lm_capture_id *id);
/* Takes a reference to each, and returns how many there are. */
unsigned int lm_capture_get_all(struct lm_capture *captures[LOCKMON_MAX_CAPTURES]);
void lm_capture_put(struct lm_capture *capture);

static inline bool lm_capture_is_named(const struct lm_capture *capture)
{
	return capture->id.name[0];
}

#endif /* LM_CAPTURE_CAPTURE_H */
