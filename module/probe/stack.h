/* SPDX-License-Identifier: GPL-2.0 */
/* The running context's kernel stack. Safe in probes, with interrupts off. */
#ifndef LM_PROBE_STACK_H
#define LM_PROBE_STACK_H

#include "probe/orc_cache.h"

/* At most this many frames of lockmon and of kprobes lie inside an origin. */
#define LM_PROBE_FRAMES 16

/* Entries in the per-CPU scratch space. */
#define LM_STACK_SCRATCH (LOCKMON_MAX_DEPTH + LM_PROBE_FRAMES)

unsigned int lm_stack_save_slowly(struct lm_frame *frames, unsigned int depth,
				  struct lm_origin origin, unsigned long *scratch);

#if defined(LM_VERIFY) && defined(LM_FAST_UNWIND)
void lm_stack_verify(const struct lm_frame *frames, const struct lm_frame *end, unsigned int depth,
		     struct lm_origin origin, unsigned long *scratch);
#else
static inline void lm_stack_verify(const struct lm_frame *frames, const struct lm_frame *end,
				   unsigned int depth, struct lm_origin origin,
				   unsigned long *scratch)
{
}
#endif

/* Saves up to @depth frames, which is not 0, from @origin out. Returns how many. */
static __always_inline unsigned int lm_stack_save(struct lm_frame *frames, unsigned int depth,
						  struct lm_origin origin, unsigned long *scratch)
{
	struct lm_frame *end = lm_unwind(frames, frames + depth, origin);

	lm_stack_verify(frames, end, depth, origin, scratch);
	return likely(end) ? end - frames : lm_stack_save_slowly(frames, depth, origin, scratch);
}

#endif /* LM_PROBE_STACK_H */
