/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decides what an uninterruptible sleep was for, from the names in its stack. Process
 * context. There is no state, and so no locking.
 */
#ifndef LM_NAMING_SLEEP_H
#define LM_NAMING_SLEEP_H

#include "uapi/lockmon.h"

/* The "type" of a sleep that is not counted: an idle thread's, a lock's or lockmon's own. */
#define LM_NOT_A_WAIT	LOCKMON_TYPE_COUNT
#define LM_SOCKET_LOCK	"sock.sk_lock"
#define LM_VMA_LOCK	"vma_lock"

enum lm_frame_role {
	LM_ROLE_UNDECIDED,	/* lm_sleep_hint() never returns this */
	LM_ROLE_NONE,
	LM_ROLE_PRIMITIVE,	/* a general way to wait. Its type holds unless a caller has one. */
	LM_ROLE_CALLER,		/* decides the type, if only primitives come before it */
	LM_ROLE_DECISIVE,	/* decides the type, unless an earlier frame has */
	LM_ROLE_OWN,		/* lockmon's own code */
};

/* What one frame says about a sleep. It depends only on the names, so it may be kept. */
struct lm_sleep_hint {
	u8 role;
	u8 type;
};

/* @module is empty for the kernel itself. */
struct lm_sleep_hint lm_sleep_hint(const char *function, const char *module);
/* Returns the type of a sleep, or LM_NOT_A_WAIT. @hints are innermost first. */
enum lockmon_type lm_sleep_type(const struct lm_sleep_hint *hints, unsigned int count);

#endif /* LM_NAMING_SLEEP_H */
