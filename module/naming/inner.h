/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Recognises a wait for the spinlock inside a sleeping lock, which guards that lock's
 * list of waiters. The offset alone would not do, as any structure may have a spinlock
 * there. But only the sleeping lock's own code takes it, so the stack tells.
 *
 * Process context. The tables are constant, so no lock is needed.
 */
#ifndef LM_NAMING_INNER_H
#define LM_NAMING_INNER_H

#include <linux/types.h>

/*
 * If @function belongs to the implementation of a sleeping lock, returns the offset of that
 * lock's inner spinlock. Otherwise returns -1. @function is the kernel's, not a module's.
 */
int lm_inner_offset(const char *function);

/* Whether @function only takes a wait queue's lock for its caller, whose queue it is. */
bool lm_is_queue_wake_up(const char *function);

#endif /* LM_NAMING_INNER_H */
