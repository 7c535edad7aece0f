/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads a lock's owner field. Probe context; in process context, hold the RCU read lock.
 * The lock and its owner may be freed at any moment, so every read here is one that
 * cannot fault, and no reference is taken.
 */
#ifndef LM_PROBE_OWNER_H
#define LM_PROBE_OWNER_H

#include "probe/actor.h"

/* An owner is one of these, or a task's address. */
#define LM_OWNER_UNKNOWN	0UL
#define LM_OWNER_READERS	1UL

unsigned long lm_owner_read(unsigned long lock, enum lockmon_type type);

/*
 * Fills in @actor for @owner, which was read from @lock. Returns false, and leaves @actor
 * unknown, if the lock has changed hands since.
 */
bool lm_owner_describe(struct lockmon_actor *actor, unsigned long owner, unsigned long lock,
		       enum lockmon_type type, struct pid_namespace *ns);

#endif /* LM_PROBE_OWNER_H */
