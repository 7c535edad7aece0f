/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Saves the running context's kernel stack. Probe context, with interrupts off; no locks.
 * @scratch belongs to the current CPU.
 */
#ifndef LM_PROBE_STACK_H
#define LM_PROBE_STACK_H

#include "probe/orc_cache.h"
#include "uapi/lockmon.h"

/* The kernel's unwinder finds at most this many frames of lockmon and its callers first. */
#define LM_PROBE_FRAMES 24

/* Entries in the per-CPU scratch space. */
#define LM_STACK_SCRATCH (LOCKMON_MAX_DEPTH + LM_PROBE_FRAMES)

/* Uses the kernel's unwinder, and begins at @ip. If that is not a frame, this keeps them all. */
unsigned int lm_stack_save_by_kernel(struct lm_frame *frames, unsigned int depth, unsigned long ip,
				     unsigned long *scratch);
/* The same from @start. It also teaches the cache, so that this stack is quick the next time. */
unsigned int lm_stack_save_slowly(struct lm_frame *frames, unsigned int depth,
				  struct lm_stack_start start, unsigned long *scratch);

/* In a test build only: compares the cached unwinder's frames with the kernel's. */
void lm_stack_verify(const struct lm_frame *frames, const struct lm_frame *end, unsigned int depth,
		     struct lm_stack_start start, unsigned long *scratch);

/* Saves up to @depth frames, beginning with @start, and returns how many. @depth is not 0. */
static __always_inline unsigned int lm_stack_save(struct lm_frame *frames, unsigned int depth,
						  struct lm_stack_start start,
						  unsigned long *scratch)
{
	struct lm_frame *end = NULL;

	if (__is_defined(LM_HAVE_ORC))
		end = lm_unwind(frames, frames + depth, start);
	if (__is_defined(LM_VERIFY))
		lm_stack_verify(frames, end, depth, start, scratch);
	return likely(end) ? end - frames : lm_stack_save_slowly(frames, depth, start, scratch);
}

#endif /* LM_PROBE_STACK_H */
