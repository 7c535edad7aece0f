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
 *
 * The waiter thus enters the slow path twice, and other tools must see that only once. Other
 * kprobes do if this one runs first, since diverting skips the rest. Other users of ftrace cannot,
 * so while there is one, waits are not diverted, and are counted as lost.
 */
#ifndef LM_SOURCE_SPINWRAP_H
#define LM_SOURCE_SPINWRAP_H

#include "source/source.h"

/* Returns the source with this index, or NULL after the last. */
struct lm_source *lm_spinwrap_source(unsigned int index);

/* Puts the kprobes in front of other tools'. Returns false if waits must still be left alone. */
bool lm_spinwrap_mend(bool is_retry);

#endif /* LM_SOURCE_SPINWRAP_H */
