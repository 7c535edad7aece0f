/* SPDX-License-Identifier: GPL-2.0 */
/* Samples of where holders were while others waited, and their effect on rows. */
#ifndef LOCKMON_MODEL_WHEREABOUTS_H
#define LOCKMON_MODEL_WHEREABOUTS_H

#include "model/sweep.h"

/* Zero is empty. */
struct whereabouts {
	struct hash_set holders;
};

/*
 * Notes that for @ns of waiting, the holder of @key's lock was at @stack. The
 * empty stack stands for a holder that was running, which cannot be unwound.
 */
void whereabouts_add(struct whereabouts *seen, const struct row_key *key,
		     const struct stack *stack, uint64_t ns);

/*
 * Shares out the time of each row among the stacks sampled for its lock and
 * holder, keeping every sum exact. The largest share takes the row's counts.
 * Time that samples do not account for stays under the stack that the row has,
 * and so does all of it if the row has one and the samples are few.
 * The samples are then used up.
 */
void whereabouts_apply(struct whereabouts *seen, struct snapshot *snapshot);
void whereabouts_keep(const struct whereabouts *seen, struct sweep *sweep);
void whereabouts_release(struct whereabouts *seen);

#endif
