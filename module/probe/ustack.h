/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Copies of waiters' user registers and stacks, in a fixed pool of buffers that
 * probes fill and one reader at a time empties.
 */
#ifndef LM_PROBE_USTACK_H
#define LM_PROBE_USTACK_H

#include <linux/atomic.h>

#include "probe/waiter.h"
#include "util/token_bucket.h"

#define LM_CAN_SAMPLE	(IS_ENABLED(CONFIG_X86_64) || IS_ENABLED(CONFIG_ARM64))
#define LM_SAMPLE_POOL	256

struct lm_sample {
	atomic_t state;
	u32 size;
	struct lockmon_sample info;
	u8 stack[LOCKMON_SAMPLE_BYTES];
};

struct lm_samples {
	atomic_t last_id;
	struct lm_sample *pool[LM_SAMPLE_POOL];
};

size_t lm_samples_size(void);
struct lm_samples *lm_samples_alloc(void);
void lm_samples_free(struct lm_samples *samples);

/*
 * For probes, with interrupts off, in the task of @waiter, whose ids are filled in.
 * Returns the new sample's id, or 0 if there is none.
 */
u32 lm_sample_take(struct lm_samples *samples, struct lm_token_bucket *rate,
		   const struct lm_waiter *waiter, u64 now);

bool lm_sample_is_ready(struct lm_sample *sample);
/* Gives a sample that has been read back to the probes. */
void lm_sample_recycle(struct lm_sample *sample);

#endif /* LM_PROBE_USTACK_H */
