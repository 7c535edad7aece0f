/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Samples of lock holders' stacks, taken while other tasks wait. They are used to divide
 * each row's wait time among the places where its holder was.
 */
#ifndef LOCKMON_MODEL_HOLDER_SAMPLES_H
#define LOCKMON_MODEL_HOLDER_SAMPLES_H

#include "model/intern_gc.h"

/* A zeroed struct is empty. It owns its entries, which holder_samples_release() frees. */
struct holder_samples {
	struct hash_set holders;
};

/*
 * Records that the holder of @key's lock was at @stack during @ns of waiting. An empty
 * stack means that the holder was running, so its stack could not be read.
 */
void holder_samples_add(struct holder_samples *samples, const struct row_key *key,
			const struct stack *stack, uint64_t ns);

/*
 * Splits each row into one row for each stack that was sampled for its lock and holder,
 * dividing the time in proportion to the samples. Totals stay exact, and the largest part
 * gets the row's counts. Then it empties @samples.
 *
 * A row may already have a holder's stack, from the release of the lock. Time that the
 * samples do not explain stays under that stack. If there are too few samples, all of it
 * does.
 */
void holder_samples_apply(struct holder_samples *samples, struct snapshot *snapshot);
void holder_samples_keep(const struct holder_samples *samples, struct intern_gc *gc);
void holder_samples_release(struct holder_samples *samples);

#endif
