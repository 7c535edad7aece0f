/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc says of a thread now. Ids are those of our own pid namespace. */
#ifndef LOCKMON_KERNEL_TASK_H
#define LOCKMON_KERNEL_TASK_H

#include "model/stack.h"

/* Returns NULL, or why no thread's stack can be read here. */
const char *task_stacks_unavailable(void);

/* Interned, such as "D (disk sleep)"; NULL if the thread is gone or hidden. */
const char *task_state(uint32_t tid);

/*
 * The thread's kernel stack: empty while it runs, or if it cannot be read.
 * Gives up after a moment if the kernel makes the reader wait. @features are
 * the module's, which tell how the kernel unwinds.
 */
const struct stack *task_stack(uint32_t tid, uint32_t features);

/* From the text of /proc/TID/stack, which it overwrites. */
const struct stack *task_parse_stack(char *text);

#endif
