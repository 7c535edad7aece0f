/* SPDX-License-Identifier: GPL-2.0 */
/* Who waits for whom: a waiter's holder may itself be waiting. */
#ifndef LOCKMON_MODEL_CHAIN_H
#define LOCKMON_MODEL_CHAIN_H

#include "model/snapshot.h"

/**
 * struct chain_link - a waiter, and what stands behind it
 * @waiter: in the snapshot
 * @next: the wait of its holder, or NULL
 * @last: where following @next ends, or first reaches a cycle; maybe itself
 * @cycle: if it is part of a cycle, a number from 1 that the others share
 */
struct chain_link {
	const struct waiter *waiter;
	struct chain_link *next;
	const struct chain_link *last;
	size_t cycle;
};

/*
 * Returns a link for each of @snapshot's waiters, the other ones too, oldest first. The
 * caller frees them.
 */
struct chain_link *chain_build(const struct snapshot *snapshot);

#endif
