/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Attaches the sources that the running captures need, and detaches each when its last
 * user has gone. Process context. A mutex in attach.c serialises all changes.
 */
#ifndef LM_SOURCE_ATTACH_H
#define LM_SOURCE_ATTACH_H

#include "probe/state.h"
#include "source/source.h"

#define LM_MAX_SOURCES 32

/* The sources that one capture uses. The capture owns this, and zeroes it before use. */
struct lm_attachment {
	u32 covered;
	u32 by_kprobe;
	u64 missed_before;
	unsigned int nr_sources;
	struct lm_source *sources[LM_MAX_SOURCES];
};

int lm_sources_init(void);
/* Call this when no capture is attached. It waits for any probe that is still running. */
void lm_sources_exit(void);

/* Returns the LOCKMON_F_* flags that describe sources. */
u32 lm_sources_features(void);
/* Returns the lock types that have a source, though attaching one may still fail. */
u32 lm_sources_types(void);
/* Returns the most memory that sources will need for a capture that asks for @mode. */
size_t lm_sources_size(enum lockmon_probe mode);

/* Starts sending events to @state. On failure, *@why may say more than the error. */
int lm_attach(struct lm_attachment *attachment, struct lm_probe_state *state,
	      enum lockmon_probe mode, const char **why);
/* No probe uses @state after this returns. */
void lm_detach(struct lm_attachment *attachment, struct lm_probe_state *state);
/* Counts the waits that kprobes have missed since lm_attach(). It must still be attached. */
u64 lm_attachment_missed(const struct lm_attachment *attachment);

/* Call this whenever a module is loaded or unloaded. */
void lm_sources_forget_code(void);

#endif /* LM_SOURCE_ATTACH_H */
