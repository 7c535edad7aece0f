/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Saves the running context's kernel stack. Probe context, with interrupts off; no locks.
 * @scratch belongs to the current CPU.
 */
#ifndef LM_PROBE_STACK_H
#define LM_PROBE_STACK_H

#include "probe/orc_cache.h"
#include "probe/records.h"
#include "util/key.h"

/* The kernel's unwinder finds at most this many frames of lockmon and its callers first. */
#define LM_PROBE_FRAMES 24

/* The most frames that are ever saved. Those of a sleep begin some way inside its slow path. */
#define LM_MAX_FRAMES (LOCKMON_MAX_DEPTH + LM_SLEEP_DEPTH)
/* Entries in the per-CPU scratch space. */
#define LM_STACK_SCRATCH (LM_MAX_FRAMES + LM_PROBE_FRAMES)

/* Uses the kernel's unwinder in an interrupt that arrived at @ip. Returns 0 if it cannot get there. */
unsigned int lm_stack_save_interrupted(struct lm_frame *frames, unsigned int depth, unsigned long ip,
				       unsigned long *scratch);
/* Uses the kernel's unwinder from @start. */
unsigned int lm_stack_save_from(struct lm_frame *frames, unsigned int depth,
				struct lm_stack_start start, unsigned long *scratch);
/* This also teaches the cache, so that the stack is quick the next time. */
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
	else if (LM_HAS_FRAME_RECORDS)
		end = lm_records_unwind(frames, frames + depth, start);
	if (__is_defined(LM_VERIFY))
		lm_stack_verify(frames, end, depth, start, scratch);
	return likely(end) ? end - frames : lm_stack_save_slowly(frames, depth, start, scratch);
}

/*
 * Saves the stack of @task, which is not on a CPU, and whose stack cannot be freed meanwhile.
 * If it does start to run, the frames mean nothing.
 */
unsigned int lm_stack_save_of(struct task_struct *task, struct lm_frame *frames, unsigned int depth,
			      unsigned long *scratch);

#endif /* LM_PROBE_STACK_H */
