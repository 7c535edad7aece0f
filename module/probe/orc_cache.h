/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A cache in front of the x86-64 ORC unwinder. Built only with LM_HAVE_ORC.
 *
 * Nearly all of ORC's cost is the search for the entry that covers an address, and the
 * answer never changes. This keeps that answer, called a rule, for each return address.
 *
 * Probe context. control/orc_cache.c owns the cache. All CPUs share it without locks,
 * since each rule is read and written as one word.
 */
#ifndef LM_PROBE_ORC_CACHE_H
#define LM_PROBE_ORC_CACHE_H

#include <linux/sched.h>

#include "compat/stack.h"

#define LM_ORC_RULES 16384

/*
 * ORC's entries are private, so a rule is learnt by having the kernel unwind one frame on
 * a model stack. The model's four quarters are where a frame ends up if it is found from
 * sp, from bp, or through a pointer at either of those. Each word points two quarters
 * further on, so a value that the unwinder returns shows which word it read.
 */
#define LM_ORC_QUARTER 512

struct lm_orc_cache {
	s64 entries[LM_ORC_RULES];
	unsigned long model[4 * LM_ORC_QUARTER];
	/* ORC warns about a bad frame only in the current task, so it is given this one. */
	struct task_struct other_task;
};

extern struct lm_orc_cache *lm_orc_cache;

/* Fills in frames up to @limit. Returns their end, or NULL if a frame has no usable rule. */
struct lm_frame *lm_unwind(struct lm_frame *frames, const struct lm_frame *limit,
			   struct lm_stack_start start);
/*
 * Fills in up to @depth frames for a @task that is not running, and returns how many. It uses
 * the kernel's unwinder where it must. @scratch has room for @depth frames.
 */
unsigned int lm_unwind_task(struct task_struct *task, struct lm_frame *frames, unsigned int depth,
			    struct lm_frame *scratch);
/*
 * Learns rules for the stack of @task, on which the cache has just failed. @reference is the
 * @count frames that the kernel's unwinder found for it.
 */
void lm_unwind_learn(const struct task_struct *task, const struct lm_frame *reference,
		     unsigned int count, unsigned int depth, struct lm_stack_start start,
		     struct lm_frame *scratch);

#endif /* LM_PROBE_ORC_CACHE_H */
