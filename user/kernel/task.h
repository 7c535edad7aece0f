/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a thread's current state and stack from /proc. Ids are in our own pid namespace. */
#ifndef LOCKMON_KERNEL_TASK_H
#define LOCKMON_KERNEL_TASK_H

#include "model/stack.h"

/* Returns NULL, or why no thread's stack can be read here. */
const char *task_stacks_unavailable(void);

/* Interned, such as "D (disk sleep)"; NULL if the thread is gone or hidden. */
const char *task_state(uint32_t tid);

/*
 * Returns the thread's interned kernel stack, which is empty if the thread is running or
 * the stack cannot be read. It times out if the read blocks. @features are the module's
 * LOCKMON_F_*, which say which unwinder the kernel has.
 */
const struct stack *task_stack(uint32_t tid, uint32_t features);

/* Parses the contents of /proc/TID/stack. It modifies @text. */
const struct stack *task_parse_stack(char *text);

#endif
