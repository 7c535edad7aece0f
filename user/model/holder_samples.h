/* SPDX-License-Identifier: GPL-2.0 */
/* Samples of where holders were while others waited, and their effect on rows. */
#ifndef LOCKMON_MODEL_HOLDER_SAMPLES_H
#define LOCKMON_MODEL_HOLDER_SAMPLES_H

#include "model/intern_gc.h"

/* Zero is empty. */
struct holder_samples {
	struct hash_set holders;
};

/*
 * Notes that for @ns of waiting, the holder of @key's lock was at @stack. The
 * empty stack stands for a holder that was running, which cannot be unwound.
 */
void holder_samples_add(struct holder_samples *seen, const struct row_key *key,
		     const struct stack *stack, uint64_t ns);

/*
 * Shares out the time of each row among the stacks sampled for its lock and
 * holder, keeping every sum exact. The largest share takes the row's counts.
 * Time that samples do not account for stays under the stack that the row has,
 * and so does all of it if the row has one and the samples are few.
 * The samples are then used up.
 */
void holder_samples_apply(struct holder_samples *seen, struct snapshot *snapshot);
void holder_samples_keep(const struct holder_samples *seen, struct intern_gc *gc);
void holder_samples_release(struct holder_samples *seen);

#endif
