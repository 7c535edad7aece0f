/* SPDX-License-Identifier: GPL-2.0 */
/* Who waits for whom: a waiter's holder may itself be waiting. */
#ifndef LOCKMON_MODEL_CHAIN_H
#define LOCKMON_MODEL_CHAIN_H

#include "model/snapshot.h"

/**
 * struct chain_link - one waiter's place in a chain
 * @waiter: points into the snapshot
 * @next: the link of the lock's holder, if that is waiting too; otherwise NULL
 * @last: the link where the chain ends or first enters a cycle, which may be this one
 * @cycle: 0, or a number that all the links of one cycle (a deadlock) share
 * @oldest: in a cycle, its oldest link, which stands for them all
 * @probable: a holder from here to the end of the chain was inferred
 */
struct chain_link {
	const struct waiter *waiter;
	struct chain_link *next;
	const struct chain_link *last;
	size_t cycle;
	const struct chain_link *oldest;
	bool probable;
};

/*
 * Returns an array with a link for each of @snapshot's waiters, oldest first. It includes
 * the waiters that filters left out. The caller frees the array.
 */
struct chain_link *chain_build(const struct snapshot *snapshot);

#endif
