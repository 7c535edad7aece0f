/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A cache in front of the x86-64 ORC unwinder.
 *
 * Nearly all of ORC's cost is the search for the entry that covers an address,
 * and the answer never changes. This keeps the answer, per return address, in one
 * word that all CPUs read and that is written only on a miss.
 */
#ifndef LM_UNWIND_H
#define LM_UNWIND_H

#include "stack.h"

#ifdef LM_FAST_UNWIND
/* Process context, serialised by the caller, with no probe running. */
int lm_unwind_start(void);
void lm_unwind_stop(void);
/* Call whenever code comes or goes, serialised with the two above. */
void lm_unwind_forget(void);

/* For probes. Returns the number of frames, or -1 if some frame is not proved. */
int lm_unwind(struct lm_frame *frames, unsigned int depth, struct lm_origin origin);
/*
 * For probes. Learns the frames in @reference: the kernel's own account, @count
 * long, of the stack that lm_unwind() just gave up on. @scratch holds @depth.
 */
void lm_unwind_learn(const struct lm_frame *reference, unsigned int count, unsigned int depth,
		     struct lm_origin origin, struct lm_frame *scratch);
#else
static inline int lm_unwind_start(void)
{
	return 0;
}

static inline void lm_unwind_stop(void)
{
}

static inline void lm_unwind_forget(void)
{
}

static inline int lm_unwind(struct lm_frame *frames, unsigned int depth, struct lm_origin origin)
{
	return -1;
}

static inline void lm_unwind_learn(const struct lm_frame *reference, unsigned int count,
				   unsigned int depth, struct lm_origin origin,
				   struct lm_frame *scratch)
{
}
#endif

#endif /* LM_UNWIND_H */
