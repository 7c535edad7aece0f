/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Chooses and attaches the sources for one capture. Process context; attach.c serialises all
 * calls, except that readers may look at an attachment at any time while it is attached.
 */
#ifndef LM_SOURCE_ATTACHMENT_H
#define LM_SOURCE_ATTACHMENT_H

#include "probe/state.h"
#include "source/source.h"

#define LM_MAX_SOURCES 32

/**
 * struct lm_attachment - the sources that one capture uses. The capture owns it.
 * @node: in attach.c's list
 * @state: where the events go
 * @mode: which sources the user asked for
 * @covered: the types of which no wait is known to be missing
 * @missed_before: what @sources had missed before this capture used them
 * @nr_sources: only grows, until all are released
 * @sources: the sources
 */
struct lm_attachment {
	struct list_head node;
	struct lm_probe_state *state;
	enum lockmon_probe mode;
	u32 covered;
	u64 missed_before;
	unsigned int nr_sources;
	struct lm_source *sources[LM_MAX_SOURCES];
};

/* Returns the lock types for which @origin has a source, though that may fail or stay silent. */
u32 lm_origin_types(enum lm_origin origin);
/* Whether such a capture would rather have kretprobes than use the scheduler for locks. */
bool lm_prefers_kprobes(const struct lm_probe_state *state, enum lockmon_probe mode);

/*
 * Attaches all that the capture needs; @state and @mode are set, and the rest is zero. It avoids
 * each origin for the types that @silent gives.
 */
int lm_attachment_fill(struct lm_attachment *attachment, const u32 silent[LM_ORIGINS]);
/* Finds another source for @types, whose own is silent. If there is none, they are not covered. */
void lm_attachment_replace(struct lm_attachment *attachment, u32 types, const u32 silent[LM_ORIGINS]);
void lm_attachment_release(struct lm_attachment *attachment);

/* Counts the waits that its kprobes have missed. */
u64 lm_attachment_missed(const struct lm_attachment *attachment);

#endif /* LM_SOURCE_ATTACHMENT_H */
