/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A source is something that can be attached to the kernel to report events: a tracepoint
 * or a kprobe. Process context. Sources are static, and attach.c calls their functions
 * with its mutex held, except for @missed.
 */
#ifndef LM_SOURCE_SOURCE_H
#define LM_SOURCE_SOURCE_H

#include <linux/types.h>

/**
 * struct lm_source - a source; each kind embeds this in a structure of its own
 * @attach: returns -ENOMEM if memory is short, and any other error if the kernel lacks the hook
 * @detach: a tracepoint's handler may still be running after this returns
 * @missed: counts the waits that it failed to see since it was attached; may be NULL
 * @types: for a kprobe, the lock types that it reports
 * @optional: it sees only some of the waits of @types, so it does not count as covering them
 * @users: how many captures use it
 */
struct lm_source {
	int (*attach)(struct lm_source *source);
	void (*detach)(struct lm_source *source);
	u64 (*missed)(const struct lm_source *source);
	u32 types;
	bool optional;
	unsigned int users;
};

#endif /* LM_SOURCE_SOURCE_H */
