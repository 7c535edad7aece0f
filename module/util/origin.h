/* SPDX-License-Identifier: GPL-2.0 */
/* The ways in which lockmon learns of a wait for a lock. Any context; there is no state. */
#ifndef LM_UTIL_ORIGIN_H
#define LM_UTIL_ORIGIN_H

enum lm_origin {
	LM_BY_TRACEPOINT,	/* contention_begin */
	LM_BY_SCHEDULER,	/* a task goes to sleep inside the lock's slow path */
	LM_BY_KPROBE,
	LM_ORIGINS
};

#endif /* LM_UTIL_ORIGIN_H */
