/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Attaches the sources that the running captures need, and detaches each when its last
 * user has gone. A hook can exist and yet never fire, so a worker then stages a wait of each
 * type, and replaces any source that did not report it.
 *
 * Process context. A mutex in attach.c serialises all changes.
 */
#ifndef LM_SOURCE_ATTACH_H
#define LM_SOURCE_ATTACH_H

#include "source/attachment.h"

/* Call this when no capture is attached. It waits for any probe that is still running. */
void lm_sources_exit(void);

/* Returns the LOCKMON_F_* flags that describe sources. */
u32 lm_sources_features(void);
/* Returns the lock types that have a source, though attaching one may still fail. */
u32 lm_sources_types(void);
/* Returns the most memory that sources will need for a capture that asks for @mode. */
size_t lm_sources_size(const struct lm_probe_state *state, enum lockmon_probe mode);

/*
 * Starts sending events to @attachment->state, by the sources that its @mode asks for. With
 * @retest, even the sources that have passed before are tested. On failure, *@why may say more
 * than the error.
 */
int lm_attach(struct lm_attachment *attachment, bool retest, const char **why);
/* No probe uses the state after this returns. */
void lm_detach(struct lm_attachment *attachment);

/* Returns the types whose source has not yet been seen to report a staged wait. */
u32 lm_attachment_unverified(const struct lm_attachment *attachment);
/* Whether the worker still has waits to stage. */
bool lm_sources_are_being_tested(void);

#endif /* LM_SOURCE_ATTACH_H */
