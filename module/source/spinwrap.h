/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Kprobes on the slow paths of spinning locks, for when no tracepoint reports them.
 * Process context; attach.c serialises. Built only with LM_HAVE_KPROBES.
 *
 * A kretprobe would make every contended spinlock in the machine take an instance from
 * one pool, which older kernels guard with a lock. So an ordinary kprobe diverts the
 * waiter to a wrapper instead. That reports the beginning of the wait, calls the slow
 * path by its exported name, and reports the end. A spinning waiter cannot be preempted,
 * so none is left in a wrapper once the kprobe has been unregistered.
 */
#ifndef LM_SOURCE_SPINWRAP_H
#define LM_SOURCE_SPINWRAP_H

#include "source/source.h"

/* Returns the source with this index, or NULL after the last. */
struct lm_source *lm_spinwrap_source(unsigned int index);

#endif /* LM_SOURCE_SPINWRAP_H */
