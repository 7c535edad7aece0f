/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a lock itself says about who holds it. Safe in probes. The lock and its
 * owner may be freed at any moment, so nothing here faults or takes a reference.
 */
#ifndef LM_PROBE_OWNER_H
#define LM_PROBE_OWNER_H

#include "probe/actor.h"

/* An owner is one of these, or a task's address. */
#define LM_OWNER_UNKNOWN	0UL
#define LM_OWNER_READERS	1UL

unsigned long lm_owner_read(unsigned long lock, enum lockmon_type type);

/*
 * Fills in @actor for @owner, as read from @lock. Returns false, with @actor
 * unknown, if the lock has changed hands since. Call with RCU readers protected.
 */
bool lm_owner_describe(struct lockmon_actor *actor, unsigned long owner, unsigned long lock,
		       enum lockmon_type type, struct pid_namespace *ns);

#endif /* LM_PROBE_OWNER_H */
