/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A cache in front of the x86-64 ORC unwinder.
 *
 * Nearly all of ORC's cost is the search for the entry that covers an address,
 * and the answer never changes. This keeps the answer, per return address, in one
 * word that all CPUs read and that is written only on a miss.
 */
#ifndef LM_PROBE_ORC_CACHE_H
#define LM_PROBE_ORC_CACHE_H

#include "compat/origin.h"
#include "util/key.h"

#ifdef LM_FAST_UNWIND
/* Process context, serialised by the caller, with no probe running. */
int lm_unwind_start(void);
void lm_unwind_stop(void);
/* Call whenever code comes or goes, serialised with the two above. */
void lm_unwind_forget(void);

/* For probes. Returns the end of the frames, or NULL if one of them is not proved. */
struct lm_frame *lm_unwind(struct lm_frame *frames, const struct lm_frame *limit,
			   struct lm_origin origin);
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

static inline struct lm_frame *lm_unwind(struct lm_frame *frames, const struct lm_frame *limit,
					 struct lm_origin origin)
{
	return NULL;
}

static inline void lm_unwind_learn(const struct lm_frame *reference, unsigned int count,
				   unsigned int depth, struct lm_origin origin,
				   struct lm_frame *scratch)
{
}
#endif

#endif /* LM_PROBE_ORC_CACHE_H */
