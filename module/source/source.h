/* SPDX-License-Identifier: GPL-2.0 */
/* Something that can be attached to the kernel, to make events. attach.c decides when. */
#ifndef LM_SOURCE_SOURCE_H
#define LM_SOURCE_SOURCE_H

#include <linux/types.h>

/**
 * struct lm_source - embedded in what its functions need, which run in process context
 * @attach: fails with -ENOMEM, or with anything else if this kernel lacks the hook
 * @detach: a tracepoint's probe may still be running after this
 * @missed: waits that it has failed to see since it was attached; may be NULL
 * @types: for a kprobe, the lock types that it serves
 * @optional: it adds to @types, but they do not count as covered by it
 * @users: belongs to attach.c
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
