/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Events from spinning locks, where no tracepoint gives them.
 *
 * A kretprobe would put every contended spinlock in the machine through one pool,
 * which older kernels guard with a lock. Instead a plain kprobe sends the waiter to
 * a wrapper, which calls the slow path by its exported name, between two events.
 * Nothing is shared, and stacks stay whole. Waiters cannot be preempted, so none is
 * left in a wrapper once the kprobe is unregistered.
 */
#ifndef LM_SOURCE_SPINWRAP_H
#define LM_SOURCE_SPINWRAP_H

#include "source/source.h"

/* The sources in turn, then NULL. */
struct lm_source *lm_spinwrap_source(unsigned int index);

#endif /* LM_SOURCE_SPINWRAP_H */
