/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Allocates the slots for waits, and reads them while probes on other CPUs change them.
 * Process context; no locks. The probe state owns the slots.
 */
#ifndef LM_CONTROL_WAITER_H
#define LM_CONTROL_WAITER_H

#include "probe/waiter.h"

/* Returns the size of a waiter that has room for @depth frames. */
size_t lm_waiter_size(unsigned int depth);
int lm_waiters_init(struct lm_waiters *waiters, unsigned int depth);
void lm_waiters_free(struct lm_waiters *waiters);

/* Copies @size bytes of @waiter. Returns false unless it held one wait throughout. */
bool lm_waiter_copy(struct lm_waiter *copy, const struct lm_waiter *waiter, size_t size);
/* Whether @waiter still holds the wait that began at @began, and that is still in progress. */
bool lm_waiter_in_progress(const struct lm_waiter *waiter, u64 began);

#endif /* LM_CONTROL_WAITER_H */
